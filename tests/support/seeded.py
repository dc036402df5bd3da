"""Seeded shapes, values and quantisation that reach the edges of each range."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from support.builder import Array, Graph, Quant, Tensor

Rng = np.random.Generator
T = TypeVar("T")


def between(rng: Rng, low: int, high: int) -> int:
    """An integer from `low` to `high`, both included."""
    return int(rng.integers(low, high, endpoint=True))


def chance(rng: Rng, probability: float = 0.5) -> bool:
    return bool(rng.random() < probability)


def pick(rng: Rng, choices: Sequence[T]) -> T:
    return choices[between(rng, 0, len(choices) - 1)]


def _log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.float32(math.exp(rng.uniform(math.log(low), math.log(high)))))


def random_shape(rng: Rng, rank: int | tuple[int, int] = (1, 4), largest: int = 6) -> list[int]:
    """A shape of the given rank, or of a rank in the given range."""
    count = rank if isinstance(rank, int) else between(rng, *rank)
    return [between(rng, 1, largest) for _ in range(count)]


def broadcastable_shapes(
    rng: Rng, rank: int | tuple[int, int] = (1, 4), largest: int = 6
) -> tuple[list[int], list[int], list[int]]:
    """Two operands' shapes, and their result's."""
    full = random_shape(rng, rank, largest)

    def operand() -> list[int]:
        if chance(rng, 0.4):
            return list(full)
        dropped = between(rng, 0, len(full)) if chance(rng, 0.4) else 0
        return [1 if chance(rng, 0.4) else size for size in full[dropped:]]

    first, second = operand(), operand()
    return first, second, list(np.broadcast_shapes(tuple(first), tuple(second)))


def window_output(size: int, window: int, stride: int, padding: str, dilation: int = 1) -> int:
    """How many positions a sliding window takes along one axis."""
    reach = 1 if padding == "SAME" else (window - 1) * dilation + 1
    return (size - reach) // stride + 1


def random_values(rng: Rng, shape: Sequence[int], dtype: str) -> Array:
    """Floats are normal. Narrow integers span their type, ends favoured; wide ones, +-1000."""
    size = tuple(shape)
    if dtype == "bool":
        return np.asarray(rng.random(size) < 0.5)
    if dtype.startswith("float"):
        return np.asarray(rng.standard_normal(size), dtype)
    if dtype == "int4":
        return np.asarray(rng.integers(-8, 8, size), np.int8)
    limits = np.iinfo(dtype)
    if limits.bits > 16:
        return np.asarray(rng.integers(max(limits.min, -1000), 1001, size), dtype)
    values = rng.integers(limits.min, limits.max, size, endpoint=True)
    ends = rng.choice([limits.min, limits.max], size)
    return np.asarray(np.where(rng.random(size) < 0.06, ends, values), dtype)


def random_inputs(rng: Rng, graph: Graph, steps: int = 2) -> list[Array]:
    """Values for each of the graph's inputs, with a leading axis of steps."""
    return [random_values(rng, (steps, *tensor.shape), tensor.dtype) for tensor in graph.inputs]


def _zero_point(rng: Rng, dtype: str) -> int:
    if dtype == "int16":
        return 0
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return pick(rng, [low, low, 0, high]) if chance(rng, 0.4) else between(rng, low, high)


def random_quant(rng: Rng, dtype: str, span: tuple[float, float] = (1, 30)) -> Quant | None:
    """Quantisation whose real range has a width within `span`; None for a type that has none."""
    if dtype not in ("int8", "uint8", "int16"):
        return None
    return Quant(_log_uniform(rng, *span) / 2 ** np.iinfo(dtype).bits, _zero_point(rng, dtype))


def covering_quant(low: float, high: float, dtype: str) -> Quant:
    """What a converter would choose for real values from `low` to `high`."""
    low, high = min(float(low), 0.0), max(float(high), 1e-6)
    limits = np.iinfo(dtype)
    if dtype == "int16":
        return Quant(max(-low, high) / limits.max)
    scale = (high - low) / (limits.max - limits.min)
    return Quant(scale, limits.min + round(-low / scale))


def random_activation(rng: Rng) -> str:
    return pick(rng, ["NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1"])


def random_weights(
    rng: Rng, graph: Graph, shape: Sequence[int], dtype: str = "int8", axis: int | None = None
) -> Tensor:
    """A constant filter. Quantised ones have a scale per index of `axis`, or one if it is None."""
    values = random_values(rng, shape, dtype)
    if dtype.startswith("float"):
        return graph.constant(values, dtype)
    scale = _log_uniform(rng, 0.05, 1) / (8 if dtype == "int4" else 128)
    if dtype == "uint8":
        return graph.constant(values, dtype, Quant(scale, between(rng, 100, 156)))
    if axis is None:
        return graph.constant(values, dtype, Quant(scale))
    return graph.constant(values, dtype, Quant(scale * rng.uniform(0.3, 2, shape[axis]), 0, axis))


def random_bias(
    rng: Rng, graph: Graph, source: Tensor, weights: Tensor, channels: int, dtype: str = "int32"
) -> Tensor:
    """A constant bias of about the size of one product; float32 if `source` is not quantised."""
    if source.quant is None or weights.quant is None:
        return graph.constant(random_values(rng, [channels], "float32"))
    largest = 2 ** (np.iinfo(source.dtype).bits + (2 if weights.dtype == "int4" else 6))
    scale = np.float32(source.quant.scale) * np.asarray(weights.quant.scale, np.float32)
    return graph.constant(rng.integers(-largest, largest, channels), dtype, Quant(scale))


def accumulator_quant(rng: Rng, source: Tensor, weights: Tensor, depth: int) -> Quant | None:
    """Quantisation for sums of `depth` products, under which only some of them saturate."""
    if source.quant is None or weights.quant is None:
        return None
    typical_weight = float(np.mean(weights.quant.scale)) * (4.6 if weights.dtype == "int4" else 74)
    scale = source.quant.scale * typical_weight * math.sqrt(depth) * _log_uniform(rng, 1, 4)
    return Quant(scale, _zero_point(rng, source.dtype))
