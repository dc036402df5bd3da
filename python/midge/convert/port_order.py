"""The converters list a model's inputs and outputs in any order, but firmware counts on theirs."""

from collections.abc import Sequence
from types import ModuleType


def in_signature_order(model: bytes, input_names: Sequence[str], schema: ModuleType) -> bytes:
    """Orders the inputs as `input_names`, and the outputs by their names, output_0 and so on.

    It edits the lists in place, since packing the file again would lose its weights' alignment.
    """
    content = bytearray(model)
    root = schema.Model.GetRootAs(content)
    signature = root.SignatureDefs(0)
    graph = root.Subgraphs(signature.SubgraphIndex())
    output_names = [f"output_{index}" for index in range(signature.OutputsLength())]
    for listed, port_at, names in (
        (graph.InputsAsNumpy(), signature.Inputs, input_names),
        (graph.OutputsAsNumpy(), signature.Outputs, output_names),
    ):
        ports = map(port_at, range(len(listed)))
        tensors = {port.Name().decode(): port.TensorIndex() for port in ports}
        listed[:] = [tensors[name] for name in names if name in tensors]
    return bytes(content)
