"""The converters list a model's inputs and outputs in any order, but firmware counts on theirs."""

from types import ModuleType
from typing import Any


def in_signature_order(model: bytes, schema: ModuleType) -> bytes:
    """Orders the ports by the number that ends their names in the signature, as in "output_2".

    It edits the lists in place, since packing the file again would lose its weights' alignment.
    """
    content = bytearray(model)
    root = schema.Model.GetRootAs(content)
    signature = root.SignatureDefs(0)
    graph = root.Subgraphs(signature.SubgraphIndex())

    def number(port: Any) -> int:
        return int(port.Name().rpartition(b"_")[2])

    for listed, port_at, count in (
        (graph.InputsAsNumpy(), signature.Inputs, signature.InputsLength()),
        (graph.OutputsAsNumpy(), signature.Outputs, signature.OutputsLength()),
    ):
        listed[:] = [port.TensorIndex() for port in sorted(map(port_at, range(count)), key=number)]
    return bytes(content)
