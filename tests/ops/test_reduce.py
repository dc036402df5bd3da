"""Reductions, and the other operators that walk along an axis."""

import math

import numpy as np
import pytest

from support import (
    Case,
    Model,
    Quant,
    assert_case,
    assert_refused,
    between,
    case,
    chance,
    pick,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
)
from support.seeded import Rng


def random_axes(rng: Rng, rank: int) -> list[int]:
    """Some may repeat, and some count from the end."""
    return [between(rng, -rank, rank - 1) for _ in range(between(rng, 1, min(rank, 4)))]


def reduction(rng: Rng, name: str, dtype: str, shape: list[int], axes: list[int]) -> Model:
    reduced = {axis % len(shape) for axis in axes}
    keep_dims = chance(rng)
    result = [
        1 if a in reduced else n for a, n in enumerate(shape) if keep_dims or a not in reduced
    ]
    m = Model()
    x = m.input(shape, dtype, random_quant(rng, dtype))
    quant = x.quant
    if x.quant is not None and name in ("MEAN", "SUM") and chance(rng, 0.8):
        count = math.prod(shape[axis] for axis in reduced)
        growth = count if name == "SUM" else 1
        other = random_quant(rng, dtype)
        assert other is not None
        quant = Quant(x.quant.scale * growth * rng.uniform(0.3, 2), other.zero_point)
    axes_tensor = m.constant(np.array(axes, np.int32), "int32")
    m.op(name, [x, axes_tensor], m.tensor(result, dtype, quant), keep_dims=keep_dims)
    return m


def any_reduction(rng: Rng, name: str, dtype: str, oracle: str = "tflm") -> Case:
    shape = random_shape(rng, (1, 5), 5)
    m = reduction(rng, name, dtype, shape, random_axes(rng, len(shape)))
    return Case(m, random_inputs(rng, m), oracle=oracle)


@case(name=["MEAN", "SUM"], dtype=["int8", "uint8", "int16", "float32"])
def summing(rng, name, dtype):
    return any_reduction(rng, name, dtype, "litert" if dtype == "uint8" else "tflm")


@case(axes=["spatial", "last"])
def mean_by_words(rng, axes):
    """Up to more values than a halfword can sum."""
    side, depth = between(rng, 2, 20), between(rng, 4, 13)
    if axes == "spatial":
        m = reduction(rng, "MEAN", "int8", [2, side, side, depth], [1, 2])
    else:
        m = reduction(rng, "MEAN", "int8", [3, pick(rng, [depth, 1100 + depth])], [-1])
    shape = m.inputs[0].shape
    steps = [np.full(shape, -128), np.full(shape, 127), random_values(rng, shape, "int8")]
    return Case(m, [np.array(steps, np.int8)])


@case(
    name=["REDUCE_MAX", "REDUCE_MIN"], dtype=["int8", "uint8", "int16", "int32", "int64", "float32"]
)
def extreme(rng, name, dtype):
    return against_numpy(rng, name, dtype, np.max if name == "REDUCE_MAX" else np.min)


def against_numpy(rng, name, dtype, function, values=None, largest=4) -> Case:
    shape = random_shape(rng, (1, 6), largest)
    axes = random_axes(rng, len(shape))
    m = reduction(rng, name, dtype, shape, axes)
    over = tuple({axis % len(shape) + 1 for axis in axes})
    keep_dims = m.raw.operators[0].builtinOptions.keepDims
    inputs = [values([2, *shape])] if values else random_inputs(rng, m)
    return Case(m, inputs, oracle=lambda x: [function(x, over, keepdims=keep_dims).astype(dtype)])


@case(dtype=["int32", "int64"])
def integer_sum(rng, dtype):
    return against_numpy(rng, "SUM", dtype, np.sum)


@case(dtype=["int32", "int64", "float32"])
def product(rng, dtype):
    """Integer products wrap."""

    def near_one(shape):
        return rng.uniform(0.9, 1.1, shape).astype(dtype)

    values = near_one if dtype == "float32" else None
    return against_numpy(rng, "REDUCE_PROD", dtype, np.prod, values, largest=3)


@case(name=["REDUCE_ALL", "REDUCE_ANY"])
def logical(rng, name):
    share, function = (0.9, np.all) if name == "REDUCE_ALL" else (0.1, np.any)
    return against_numpy(rng, name, "bool", function, lambda shape: rng.random(shape) < share)


def test_alternating_axes_of_the_highest_rank():
    rng = np.random.default_rng(1)
    for first in (0, 1):
        axes = list(range(first, 6, 2))
        m = reduction(rng, "SUM", "int32", [2, 3, 2, 4, 3, 2], axes)
        keep = m.raw.operators[0].builtinOptions.keepDims
        over = tuple(axis + 1 for axis in axes)

        def expected(x, over=over, keep=keep):
            return [x.sum(over, np.int32, keepdims=keep)]

        assert_case(Case(m, random_inputs(rng, m), oracle=expected))


def test_no_axes_reduce_nothing():
    rng = np.random.default_rng(1)
    m = reduction(rng, "REDUCE_MAX", "float32", [2, 3], [])
    assert_case(Case(m, random_inputs(rng, m), oracle=lambda x: [x]))


@pytest.mark.parametrize("name", ["MEAN", "ARG_MAX", "CUMSUM"])
@pytest.mark.parametrize("axis", [-3, 2])
def test_axis_out_of_range(name, axis):
    m = Model()
    x = m.input([4, 5], "float32")
    m.op(name, [x, [axis]], m.tensor([4], "int32" if name == "ARG_MAX" else "float32"))
    assert_refused(m, f"axis {axis}")


def test_axes_known_only_at_run_time():
    m = Model()
    x, axes = m.input([4, 5], "float32"), m.input([1], "int32", name="which")
    m.op("SUM", [x, axes], m.tensor([4], "float32"))
    assert_refused(m, "which", "constant")


def test_output_of_the_other_axis():
    m = Model()
    m.op("MEAN", [m.input([4, 5], "float32"), [0]], m.tensor([4], "float32", name="averages"))
    assert_refused(m, "averages", "4", "5")


def test_extreme_that_would_have_to_rescale():
    m = Model()
    x = m.input([4, 5], "int8", Quant(0.5))
    m.op("REDUCE_MAX", [x, [1]], m.tensor([4], "int8", Quant(0.25)))
    assert_refused(m, "scale and zero point")


@case(name=["ARG_MAX", "ARG_MIN"], dtype=["int8", "uint8", "int16", "int32", "float32"])
def arg_extreme(rng, name, dtype):
    shape = random_shape(rng, (1, 4))
    axis = between(rng, -len(shape), len(shape) - 1)
    index_type = pick(rng, ["int32", "int64"])
    m = Model()
    x = m.input(shape, dtype, random_quant(rng, dtype))
    m.op(name, [x, [axis]], m.tensor(np.delete(shape, axis).tolist(), index_type))
    # The second step is full of ties.
    steps = [random_values(rng, shape, dtype), rng.integers(0, 3, shape).astype(dtype)]
    find = np.argmax if name == "ARG_MAX" else np.argmin
    return Case(
        m,
        [np.array(steps)],
        oracle=lambda values: [find(values, axis % len(shape) + 1).astype(index_type)],
    )


@case(dtype=["int8", "int32", "float32"])
def cumsum(rng, dtype):
    shape = random_shape(rng, (1, 4))
    m = Model()
    x = m.input(shape, dtype, random_quant(rng, dtype, (1, 4)))
    y = m.tensor(shape, dtype, random_quant(rng, dtype, (4, 30)))
    axis = between(rng, -len(shape), len(shape) - 1)
    m.op("CUMSUM", [x, [axis]], y, exclusive=chance(rng), reverse=chance(rng))
    return Case(m, random_inputs(rng, m), oracle="litert" if dtype == "int32" else "tflm")


@case(dtype=["int8", "uint8", "float32"])
def l2_normalization(rng, dtype):
    shape = [*random_shape(rng, (0, 3), 4), between(rng, 1, 40)]
    m = Model()
    x = m.input(shape, dtype, random_quant(rng, dtype))
    quant = x.quant and Quant(1 / 128, 128 if dtype == "uint8" else 0)
    m.op("L2_NORMALIZATION", [x], m.tensor(shape, dtype, quant), activation="NONE")
    nothing = np.full(shape, x.quant.zero_point if x.quant else 0, dtype)
    steps = np.array([random_values(rng, shape, dtype), nothing])
    return Case(m, [steps], oracle="litert" if dtype == "uint8" else "tflm")


def test_l2_normalization_with_an_activation():
    m = Model()
    x = m.input([2, 3], "float32")
    m.op("L2_NORMALIZATION", [x], m.like(x, x.shape), activation="RELU")
    assert_refused(m, "fused_activation_function is 1")
