"""Runs .tflite models with the same code, and so the same bits, as Midge on a microcontroller."""

from midge import runtime
from midge._model import Model, TensorInfo
from midge._native import VERSION as _VERSION
from midge._native import Error

__version__: str = _VERSION
__all__ = ["Error", "Model", "TensorInfo", "__version__", "runtime"]
