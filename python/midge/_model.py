"""Midge's own interface."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from midge import _native
from midge._arrays import Array, in_native_order, to_array

_MOST_LOOP_TURNS = 2**32 - 1


@dataclass(frozen=True)
class TensorInfo:
    """An input or output. `scale` is 0 if it is not quantised."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    scale: float
    zero_point: int

    def dequantize(self, values: npt.ArrayLike) -> npt.NDArray[np.float32]:
        """The real values that elements of this tensor stand for."""
        elements = np.asarray(values)
        if self.scale and self.dtype.kind in "iu":
            elements = (elements.astype(np.float64) - self.zero_point) * self.scale
        return np.asarray(elements, np.float32)


class Model:
    """A model that has been checked and set up. Threads may share it, and then take turns."""

    def __init__(
        self,
        source: str | os.PathLike[str] | bytes | bytearray | memoryview,
        *,
        target: str = "host",
        mode: Literal["interpret", "compile"] = "interpret",
        optimize: Literal["balanced", "speed", "ram", "flash"] | None = None,
        max_loop_turns: int = _native.DEFAULT_LOOP_TURNS,
    ) -> None:
        """`source` is a file's path, or its content. The options are the `midge` command's.

        The model always runs on this computer, but with the kernels and the arena of `target`.
        Raises Error if the model is damaged or cannot run.
        """
        _require_one_of("target", target, _native.TARGETS)
        _require_one_of("mode", mode, ("interpret", "compile"))
        if optimize is not None:
            _require_one_of("optimize", optimize, _native.GOALS)
            if mode != "compile":
                raise ValueError('optimize needs mode="compile"')
        if not 1 <= max_loop_turns <= _MOST_LOOP_TURNS:
            raise ValueError(f"max_loop_turns is from 1 to {_MOST_LOOP_TURNS}: {max_loop_turns}")

        if isinstance(source, bytes | bytearray | memoryview):
            name, content = "the model", bytes(source)
        else:
            path = os.fsencode(source)
            os.stat(source)  # Raises the OSError that a caller expects.
            name, content = _text(path), _native.read_model(path)
        goal = (optimize or "balanced") if mode == "compile" else None
        self._session = _native.Session(name, content, target, goal, max_loop_turns, False)
        self._lock = threading.Lock()
        self._inputs = tuple(map(_info, self._session.ports(outputs=False)))
        self._outputs = tuple(map(_info, self._session.ports(outputs=True)))
        self._arena_bytes = self._session.arena_bytes()

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        return self._outputs

    @property
    def arena_bytes(self) -> int:
        """All the RAM that the model needs on the target."""
        return self._arena_bytes

    def run(self, *inputs: npt.ArrayLike) -> list[Array]:
        """Takes one array for each input, and returns a new one for each output.

        Floats for a quantised input are real values, and are quantised. Arrays with an extra
        leading axis are a sequence of invokes with no reset, and the outputs get that axis too.
        """
        if len(inputs) != len(self._inputs):
            raise ValueError(f"the model takes {len(self._inputs)} inputs, not {len(inputs)}")
        arrays = [in_native_order(values) for values in inputs]
        leading = self._leading_axis(arrays)
        data = [self._converted(index, array) for index, array in enumerate(arrays)]

        steps = math.prod(leading)
        results: list[list[bytes]] = [[] for _ in self._outputs]
        with self._lock:
            for step in range(steps):
                for index, elements in enumerate(data):
                    size = len(elements) // steps
                    self._session.write(index, elements[step * size : (step + 1) * size])
                self._session.invoke()
                for index, parts in enumerate(results):
                    parts.append(self._session.read(index))
        return [
            to_array(b"".join(parts), output.dtype, leading + output.shape)
            for parts, output in zip(results, self._outputs, strict=True)
        ]

    def reset(self) -> None:
        """Puts recurrent state and variables back as they were at first."""
        with self._lock:
            self._session.reset()

    def _leading_axis(self, arrays: Sequence[Array]) -> tuple[int, ...]:
        """The number of steps, or () for a single invoke."""
        found: list[tuple[int, ...]] = []
        for index, (array, info) in enumerate(zip(arrays, self._inputs, strict=True)):
            if info.shape not in (array.shape, array.shape[1:]):
                raise ValueError(
                    f"input {index} has the shape {info.shape}, but the array has {array.shape}. "
                    "Give that shape, or that with one more leading axis for a sequence."
                )
            found.append(array.shape[: array.ndim - len(info.shape)])
        if len(set(found)) > 1:
            raise ValueError(f"the arrays differ in their leading axis of steps: {found}")
        return found[0] if found else ()

    def _converted(self, index: int, array: Array) -> bytes:
        if array.dtype.kind not in "biufc":
            raise ValueError(f"input {index} takes numbers, but the array holds {array.dtype}")
        if array.dtype.kind == "f" and array.itemsize > 8:
            array = array.astype(np.float64)
        try:
            return self._session.convert(index, array.dtype.kind, array.itemsize, array.tobytes())
        except _native.Error as error:
            raise ValueError(str(error)) from None


def _require_one_of(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ValueError(f"{option} is one of {', '.join(choices)}, not {value!r}")


def _text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def _info(port: _native.Port) -> TensorInfo:
    dtype = np.dtype(port["dtype"])
    return TensorInfo(_text(port["name"]), dtype, port["shape"], port["scale"], port["zero_point"])
