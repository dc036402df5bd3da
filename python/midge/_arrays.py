"""Between NumPy's arrays and the bytes that the native module takes."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def in_native_order(values: npt.ArrayLike) -> Array:
    array = np.asarray(values)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def to_array(data: bytes, dtype: npt.DTypeLike, shape: tuple[int, ...]) -> Array:
    """The result owns its memory, and can be written to."""
    return np.frombuffer(data, dtype).reshape(shape).copy()
