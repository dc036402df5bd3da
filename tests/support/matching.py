"""When two results count as the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from support.builder import Array


@dataclass(frozen=True)
class Tolerance:
    floats: float = 1e-4  # A share of the largest expected magnitude.
    integers: int = 0
    int16: int = 0


EXACT = Tolerance()
# For models that TFLM refuses, where LiteRT is the oracle.
BEYOND = Tolerance(integers=2, int16=64)
# For float activations with int8 weights, because LiteRT rounds the activations.
HYBRID = Tolerance(floats=3e-2)


def _mismatches(found: Array, expected: Array, tolerance: Tolerance) -> Array:
    if expected.dtype.kind == "f":
        bound = tolerance.floats * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
        return np.asarray(~np.isclose(found, expected, rtol=0, atol=bound, equal_nan=True))
    allowed = tolerance.int16 if expected.dtype == np.int16 else tolerance.integers
    if allowed == 0 or expected.dtype == np.bool_:
        return np.asarray(found != expected)
    return np.asarray(np.abs(found.astype(object) - expected.astype(object)) > allowed)


def assert_matches(
    found: Sequence[Array], expected: Sequence[Array], tolerance: Tolerance = EXACT
) -> None:
    """Compares a model's outputs, each with its leading axis of steps."""
    assert len(found) == len(expected), f"{len(found)} outputs, expected {len(expected)}"
    for index, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), (
            f"output {index} is {ours.dtype}{list(ours.shape)}, "
            f"expected {theirs.dtype}{list(theirs.shape)}"
        )
        wrong = np.argwhere(_mismatches(ours, theirs, tolerance))
        samples = "; ".join(
            f"at {at.tolist()} {ours[tuple(at)]}, expected {theirs[tuple(at)]}" for at in wrong[:5]
        )
        assert len(wrong) == 0, f"output {index}: {len(wrong)} of {ours.size} differ: {samples}"
