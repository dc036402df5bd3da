"""The half of `midge convert` that needs TensorFlow or PyTorch. It is no public interface.

The command carries a copy of this folder and runs it in whichever Python has the framework, so
nothing here may import the rest of `midge`.
"""
