"""The interface of the tflite_micro wheel's `runtime`, with its spellings and its exceptions."""

from __future__ import annotations

import enum
import math
import operator
import os
import sys
import threading
from typing import Any

import numpy as np
import numpy.typing as npt

from midge import _native
from midge._arrays import Array, in_native_order, to_array

__all__ = ["Interpreter", "InterpreterConfig"]

_STATUS_OK = 0
_NO_LOOP_LIMIT = 2**32 - 1


class InterpreterConfig(enum.Enum):
    """Chooses between print_allocations() and GetTensor()."""

    kAllocationRecording = 0
    kPreserveAllTensors = 1


class Interpreter:
    """Runs one model. Each call is atomic, so threads cannot damage it."""

    def __init__(
        self,
        model_data: bytes | bytearray | memoryview,
        custom_op_registerers: list[str],
        arena_size: int | None,
        intrepreter_config: InterpreterConfig = InterpreterConfig.kAllocationRecording,
        alt_decompression_memory_size: int = 0,
    ) -> None:
        """With an `arena_size`, a model that needs more is refused.

        `alt_decompression_memory_size` adds to that, as Midge decompresses into its one arena.
        """
        if model_data is None:
            raise ValueError("Model must not be None")
        if not isinstance(custom_op_registerers, list) or not all(
            isinstance(name, str) for name in custom_op_registerers
        ):
            raise ValueError("Custom ops registerers must be a list of strings")
        if custom_op_registerers:
            raise _native.Error(
                f"Midge cannot call {custom_op_registerers[0]}, which was built against TFLM's own "
                "classes. Leave it out if Midge has the operator, as it has all signal operators."
            )

        config = InterpreterConfig(intrepreter_config)
        self._preserves = config is InterpreterConfig.kPreserveAllTensors
        content = bytes(memoryview(model_data))
        self._session = _native.Session(
            "the model", content, "host", None, _NO_LOOP_LIMIT, self._preserves
        )
        needed = self._session.arena_bytes()
        if arena_size is not None and arena_size + alt_decompression_memory_size < needed:
            raise _native.Error(
                f"the model needs an arena of {needed} bytes, but arena_size is {arena_size}. "
                "Raise it, or leave it out."
            )

        self._lock = threading.Lock()
        self._inputs = self._session.ports(outputs=False)
        self._outputs = self._session.ports(outputs=True)
        # Inputs and outputs share memory, and scripts count on each to keep its value.
        self._input_data = {
            index: _zeros(port) for index, port in enumerate(self._inputs) if not port["variable"]
        }
        self._output_data = [_zeros(port) for port in self._outputs]

    @classmethod
    def from_file(
        cls,
        model_path: str | os.PathLike[str],
        custom_op_registerers: list[str] | None = None,
        arena_size: int | None = None,
        intrepreter_config: InterpreterConfig = InterpreterConfig.kAllocationRecording,
        alt_decompression_memory_size: int = 0,
    ) -> Interpreter:
        if model_path is None or not os.path.isfile(model_path):
            raise ValueError(f"Invalid model file path: {model_path}")
        return cls.from_bytes(
            _native.read_model(os.fsencode(model_path)),
            custom_op_registerers,
            arena_size,
            intrepreter_config,
            alt_decompression_memory_size,
        )

    @classmethod
    def from_bytes(
        cls,
        model_data: bytes | bytearray | memoryview,
        custom_op_registerers: list[str] | None = None,
        arena_size: int | None = None,
        intrepreter_config: InterpreterConfig = InterpreterConfig.kAllocationRecording,
        alt_decompression_memory_size: int = 0,
    ) -> Interpreter:
        return cls(
            model_data,
            [] if custom_op_registerers is None else custom_op_registerers,
            arena_size,
            intrepreter_config,
            alt_decompression_memory_size,
        )

    def set_input(self, input_data: npt.ArrayLike, index: int) -> None:
        """The array must have exactly the input's type and shape."""
        if input_data is None:
            raise ValueError("Input data must not be None")
        port = _port_at(self._inputs, index, "input")
        array = in_native_order(input_data)
        if array.dtype != port["dtype"]:
            raise ValueError(
                f"Cannot set tensor: Got value of type {array.dtype.name.upper()} but expected "
                f"type {port['dtype'].upper()} for input {index}"
            )
        if array.shape != port["shape"]:
            raise ValueError(
                f"Cannot set tensor: Dimension mismatch. Got {array.shape} but expected "
                f"{port['shape']} for input {index}"
            )
        data = array.tobytes()
        with self._lock:
            self._session.write(index, data)
            if not port["variable"]:
                self._input_data[index] = data

    def invoke(self) -> int:
        with self._lock:
            for index, data in self._input_data.items():
                self._session.write(index, data)
            self._session.invoke()
            self._output_data = [self._session.read(k) for k in range(len(self._outputs))]
        return _STATUS_OK

    def reset(self) -> int:
        """Puts recurrent state and variables back as they were at first."""
        with self._lock:
            self._session.reset()
        return _STATUS_OK

    def get_output(self, index: int) -> Array:
        """A copy of the latest invoke's output; a NumPy scalar if it has no axes."""
        port = _port_at(self._outputs, index, "output")
        with self._lock:
            data = self._output_data[index]
        return _scalar_or_array(to_array(data, port["dtype"], port["shape"]))

    def GetTensor(self, tensor_index: int, subgraph_index: int) -> dict[str, Any]:
        """Any tensor's `dtype`, `shape` and `tensor_data`. It needs kPreserveAllTensors."""
        if tensor_index < 0 or subgraph_index < 0:
            raise IndexError(f"subgraph {subgraph_index} has no tensor {tensor_index}")
        with self._lock:
            type_name, shape, data = self._session.read_tensor(subgraph_index, tensor_index)
        if type_name not in np.sctypeDict:
            type_name, shape = "uint8", (len(data),)
        array = to_array(data, type_name, shape)
        return {
            "dtype": array.dtype.type,
            "shape": np.array(shape, np.int32),
            "tensor_data": _scalar_or_array(array),
        }

    def get_input_details(self, index: int) -> dict[str, Any]:
        """The input's `dtype`, `shape` and `quantization_parameters`."""
        return _details(_port_at(self._inputs, index, "input"))

    def get_output_details(self, index: int) -> dict[str, Any]:
        """The output's `dtype`, `shape` and `quantization_parameters`."""
        return _details(_port_at(self._outputs, index, "output"))

    def print_allocations(self) -> None:
        """Prints the arena's size to standard error. The head is the activations."""
        if self._preserves:
            raise ValueError("Cannot print allocations as they were not recorded")
        with self._lock:
            total, head = self._session.arena_bytes(), self._session.activation_bytes()
        for part, size in ("total", total), ("head", head), ("tail", total - head):
            print(
                f"[RecordingMicroAllocator] Arena allocation {part} {size} bytes", file=sys.stderr
            )


def _port_at(ports: list[_native.Port], index: int, kind: str) -> _native.Port:
    if index is None or index < 0:
        raise ValueError("Index must be a non-negative integer")
    if operator.index(index) >= len(ports):
        raise IndexError(f"the model has no {kind} {index}; it has {len(ports)}")
    return ports[index]


def _zeros(port: _native.Port) -> bytes:
    return bytes(math.prod(port["shape"]) * np.dtype(port["dtype"]).itemsize)


def _scalar_or_array(array: Array) -> Any:
    return array if array.ndim else array[()]


def _details(port: _native.Port) -> dict[str, Any]:
    scales = port["scales"] if port["zero_points"] else ()
    zero_points = port["zero_points"]
    if len(zero_points) != len(scales):
        zero_points = zero_points[:1] * len(scales)
    return {
        "dtype": np.dtype(port["dtype"]).type,
        "shape": np.array(port["shape"], np.int32),
        "quantization_parameters": {
            "scales": np.array(scales, np.float32),
            "zero_points": np.array(zero_points, np.int32),
            "quantized_dimension": port["axis"] if scales else 0,
        },
    }
