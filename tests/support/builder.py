"""Builds .tflite files in a few lines. It checks nothing, so it builds damaged ones too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from numpy.typing import ArrayLike, NDArray

from support.options import set_options

Array = NDArray[Any]

_SCHEMA_VERSION = 3
_LARGEST_OLD_CODE = 127


@dataclass(frozen=True)
class Quant:
    """real = scale * (stored - zero_point). Several scales mean one per index along `axis`."""

    scale: Any
    zero_point: Any = 0
    axis: int = 0

    def to_schema(self) -> Any:
        table = schema.QuantizationParametersT()
        table.scale = np.atleast_1d(np.asarray(self.scale, np.float32))
        zero_point = np.asarray(self.zero_point, np.int64)
        table.zeroPoint = zero_point if zero_point.ndim else np.full(len(table.scale), zero_point)
        table.quantizedDimension = self.axis
        return table


@dataclass(frozen=True, eq=False)
class Tensor:
    index: int
    shape: tuple[int, ...]
    dtype: str
    quant: Quant | None
    raw: Any  # The schema's TensorT, to be changed at will.


def _pack_int4(values: Array) -> bytes:
    nibbles = np.append(values.ravel(), [0] * (values.size % 2)).astype(np.uint8) & 0xF
    return (nibbles[0::2] | nibbles[1::2] << 4).astype(np.uint8).tobytes()


class _AlignedBuffer(schema.BufferT):
    """The schema asks for aligned data, which its Python classes leave out."""

    def __init__(self, data: bytes, alignment: int) -> None:
        super().__init__()
        self.data = np.frombuffer(data, np.uint8)
        self.alignment = alignment

    def Pack(self, builder: Any) -> Any:
        builder.Prep(self.alignment, len(self.data))
        return super().Pack(builder)


class Graph:
    """A subgraph. Until `output` is called, its outputs are those of its last operator."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._outputs_chosen = False
        self.index = len(model.root.subgraphs)
        self.inputs: list[Tensor] = []
        self.raw = schema.SubGraphT()
        self.raw.tensors, self.raw.operators, self.raw.inputs, self.raw.outputs = [], [], [], []
        model.root.subgraphs.append(self.raw)

    def tensor(
        self,
        shape: Sequence[int],
        dtype: str = "float32",
        quant: Quant | None = None,
        *,
        name: str | None = None,
        signature: Sequence[int] | None = None,
        variable: bool = False,
    ) -> Tensor:
        """A tensor with no stored data: an operator's result or, if `variable`, its state."""
        index = len(self.raw.tensors)
        raw = schema.TensorT()
        raw.shape = [int(size) for size in shape]
        raw.type = getattr(schema.TensorType, dtype.upper())
        raw.name = f"tensor_{index}" if name is None else name
        raw.quantization = quant.to_schema() if quant else None
        raw.shapeSignature = None if signature is None else list(signature)
        raw.isVariable = variable
        self.raw.tensors.append(raw)
        return Tensor(index, tuple(raw.shape), dtype, quant, raw)

    def like(self, other: Tensor, shape: Sequence[int] | None = None) -> Tensor:
        """A new tensor with the type and quantisation of `other`, and by default its shape."""
        return self.tensor(other.shape if shape is None else shape, other.dtype, other.quant)

    def input(
        self, shape: Sequence[int], dtype: str = "float32", quant: Quant | None = None, **more: Any
    ) -> Tensor:
        tensor = self.tensor(shape, dtype, quant, **more)
        self.inputs.append(tensor)
        self.raw.inputs.append(tensor.index)
        return tensor

    def constant(
        self, values: ArrayLike, dtype: str | None = None, quant: Quant | None = None, **more: Any
    ) -> Tensor:
        """Python integers default to int32 and Python floats to float32. "int4" is packed."""
        array = np.asarray(values)
        if dtype is None:
            dtype = array.dtype.name
            if not isinstance(values, np.ndarray | np.generic):
                dtype = {"int64": "int32", "float64": "float32"}.get(dtype, dtype)
        tensor = self.tensor(array.shape, dtype, quant, **more)
        data = _pack_int4(array) if dtype == "int4" else array.astype(dtype).tobytes()
        tensor.raw.buffer = self._model.buffer(data)
        return tensor

    def op(
        self,
        name: str | int,
        inputs: Sequence[Any],
        outputs: Any,
        *,
        version: int = 1,
        intermediates: Sequence[Tensor] = (),
        **options: Any,
    ) -> Any:
        """Adds a built-in operator and returns `outputs`, a tensor or a list of them.

        An input is a tensor, None if absent, or values for a constant. Options have the schema's
        names; enumerators may be given by name.
        """
        code = getattr(schema.BuiltinOperator, name) if isinstance(name, str) else name
        operator = self._add(self._model.operator_code(code, None, version), inputs, outputs)
        operator.intermediates = [tensor.index for tensor in intermediates] or None
        set_options(operator, str(name), options)
        return outputs

    def custom(
        self,
        name: str,
        inputs: Sequence[Any],
        outputs: Any,
        options: dict[str, Any] | bytes | None = None,
    ) -> Any:
        """Adds a custom operator. A dict of options is stored as a FlexBuffer map."""
        code = self._model.operator_code(schema.BuiltinOperator.CUSTOM, name, 1)
        operator = self._add(code, inputs, outputs)
        if options is not None:
            data = options if isinstance(options, bytes) else bytes(flexbuffers.Dumps(options))
            operator.customOptions = np.frombuffer(data, np.uint8)
        return outputs

    def output(self, *tensors: Tensor) -> None:
        earlier = self.raw.outputs if self._outputs_chosen else []
        self.raw.outputs = earlier + [tensor.index for tensor in tensors]
        self._outputs_chosen = True

    def _add(self, code_index: int, inputs: Sequence[Any], outputs: Any) -> Any:
        operator = schema.OperatorT()
        operator.opcodeIndex = code_index
        operator.inputs = [self._operand(value) for value in inputs]
        results = [outputs] if isinstance(outputs, Tensor) else outputs
        operator.outputs = [tensor.index for tensor in results]
        self.raw.operators.append(operator)
        if not self._outputs_chosen:
            self.raw.outputs = list(operator.outputs)
        return operator

    def _operand(self, value: Any) -> int:
        if value is None:
            return -1
        return (value if isinstance(value, Tensor) else self.constant(value)).index


class Model(Graph):
    """A model, which is also its own main graph. `root` is the schema's ModelT."""

    def __init__(self, buffer_alignment: int = 16) -> None:
        self._buffer_alignment = buffer_alignment
        self._codes: dict[tuple[int, str | None, int], int] = {}
        self.root = schema.ModelT()
        self.root.version = _SCHEMA_VERSION
        self.root.subgraphs, self.root.operatorCodes = [], []
        self.root.buffers = [schema.BufferT()]
        super().__init__(self)

    def subgraph(self) -> Graph:
        return Graph(self)

    def buffer(self, data: bytes) -> int:
        self.root.buffers.append(_AlignedBuffer(data, self._buffer_alignment))
        return len(self.root.buffers) - 1

    def metadata(self, name: str, data: bytes) -> None:
        entry = schema.MetadataT()
        entry.name, entry.buffer = name, self.buffer(data)
        self.root.metadata = [*(self.root.metadata or []), entry]

    def operator_code(self, code: int, custom_name: str | None, version: int) -> int:
        key = (code, custom_name, version)
        if key not in self._codes:
            entry = schema.OperatorCodeT()
            entry.builtinCode, entry.customCode, entry.version = key
            entry.deprecatedBuiltinCode = min(code, _LARGEST_OLD_CODE)
            self._codes[key] = len(self.root.operatorCodes)
            self.root.operatorCodes.append(entry)
        return self._codes[key]

    def __bytes__(self) -> bytes:
        builder = flatbuffers.Builder(1024)
        builder.Finish(self.root.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())
