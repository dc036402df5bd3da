"""Depthwise convolution, pooling and resizing."""

from typing import Any

import numpy as np
import pytest

from support import (
    HYBRID,
    Case,
    Model,
    Quant,
    accumulator_quant,
    assert_case,
    assert_refused,
    between,
    case,
    chance,
    pick,
    random_activation,
    random_bias,
    random_inputs,
    random_quant,
    random_values,
    random_weights,
    window_output,
)
from support.seeded import Rng

Pair = tuple[int, int]


def depthwise(
    rng: Rng,
    dtype: str = "int8",
    *,
    size: Pair = (5, 6),
    taps: Pair = (3, 3),
    stride: Pair = (1, 1),
    dilation: Pair = (1, 1),
    channels: int = 4,
    multiplier: int = 1,
    batches: int = 1,
    weights: str | None = None,
    **options: Any,
) -> Model:
    """One layer. Padding, activation, bias and quantisation are random unless given."""
    fits = all(size[axis] > (taps[axis] - 1) * dilation[axis] for axis in (0, 1))
    padding = options.pop("padding", "VALID" if fits and chance(rng, 0.3) else "SAME")
    sides = [window_output(size[a], taps[a], stride[a], padding, dilation[a]) for a in (0, 1)]
    depth = channels * multiplier
    weights = weights or ("int8" if dtype == "int16" else dtype)
    m = Model()
    x = m.input([batches, *size, channels], dtype, random_quant(rng, dtype))
    w = random_weights(rng, m, [1, *taps, depth], weights, axis=3 if chance(rng, 0.8) else None)
    inputs = [x, w]
    if dtype != "int8" or chance(rng, 0.85):
        inputs.append(random_bias(rng, m, x, w, depth, "int64" if dtype == "int16" else "int32"))
    y = m.tensor([batches, *sides, depth], dtype, accumulator_quant(rng, x, w, taps[0] * taps[1]))
    defaults = {"activation": random_activation(rng), "depth_multiplier": multiplier}
    m.op(
        "DEPTHWISE_CONV_2D",
        inputs,
        y,
        padding=padding,
        stride_h=stride[0],
        stride_w=stride[1],
        dilation_h_factor=dilation[0],
        dilation_w_factor=dilation[1],
        **(defaults | options),
    )
    return m


def pair(rng: Rng, low: int, high: int) -> Pair:
    return between(rng, low, high), between(rng, low, high)


def any_depthwise(rng: Rng, dtype: str, weights: str | None = None) -> Model:
    return depthwise(
        rng,
        dtype,
        size=pair(rng, 1, 13),
        taps=pair(rng, 1, 6),
        stride=pair(rng, 1, pick(rng, [1, 2, 3])),
        dilation=pair(rng, 1, pick(rng, [1, 1, 3])),
        channels=between(rng, 1, 10),
        multiplier=pick(rng, [1, 1, 1, 2, 3]),
        batches=between(rng, 1, 2),
        weights=weights,
    )


@case(dtype=["int8", "int16", "float32"])
def depthwise_any(rng, dtype):
    return any_depthwise(rng, dtype)


@case
def depthwise_int4(rng):
    return any_depthwise(rng, "int8", "int4")


@case(window=["3x3", "any"])
def depthwise_uint8(rng, window):
    if window == "any":
        m = any_depthwise(rng, "uint8")
    else:
        m = depthwise(
            rng, "uint8", size=pair(rng, 5, 12), stride=pair(rng, 1, 2), channels=between(rng, 3, 9)
        )
    return Case(m, random_inputs(rng, m), oracle="litert")


@case(dtype=["int8", "int16", "float32"], stride=[1, 2])
def depthwise_3x3(rng, dtype, stride):
    return depthwise(
        rng,
        dtype,
        size=pair(rng, 3, 15 * stride),
        stride=(stride, stride),
        channels=between(rng, 1, 13),
        batches=between(rng, 1, 2),
    )


@case(dtype=["int8", "int16"], stride=[1, 2])
def depthwise_large_window(rng, dtype, stride):
    return depthwise(
        rng,
        dtype,
        size=pair(rng, 8, 20),
        taps=pair(rng, 4, 9),
        stride=(stride, stride),
        channels=between(rng, 2, 9),
    )


@case
def depthwise_few_outputs(rng):
    """Long strides, or a window as large as its image."""
    size = pair(rng, 4, 12)
    whole = {"taps": size, "padding": "VALID"}
    strided = {"taps": pair(rng, 1, 5), "stride": pair(rng, 3, 5), "dilation": pair(rng, 1, 3)}
    return depthwise(rng, size=size, channels=between(rng, 4, 11), **pick(rng, [whole, strided]))


@case(dtype=["int8", "int16", "float32"])
def depthwise_after_pad(rng, dtype):
    """The compiler fuses the PAD, which may leave whole windows outside the image."""
    size, taps, stride = pair(rng, 3, 9), pick(rng, [3, 3, 5]), between(rng, 1, 2)
    pads = [pair(rng, 1, pick(rng, [2, 7])) for _ in size]
    padded = [side + sum(pad) for side, pad in zip(size, pads, strict=True)]
    channels = between(rng, 1, 9)
    m = Model()
    x = m.input([1, *size, channels], dtype, random_quant(rng, dtype))
    wider = m.op("PAD", [x, [(0, 0), *pads, (0, 0)]], m.like(x, [1, *padded, channels]))
    w = random_weights(rng, m, [1, taps, taps, channels], "int8" if x.quant else dtype, axis=3)
    b = random_bias(rng, m, x, w, channels, "int64" if dtype == "int16" else "int32")
    sides = [window_output(side, taps, stride, "VALID") for side in padded]
    y = m.tensor([1, *sides, channels], dtype, accumulator_quant(rng, x, w, taps * taps))
    options = {"stride_w": stride, "stride_h": stride, "activation": random_activation(rng)}
    m.op("DEPTHWISE_CONV_2D", [wider, w, b], y, padding="VALID", depth_multiplier=1, **options)
    return m


@case
def depthwise_one_input_channel(rng):
    return depthwise(
        rng,
        size=pair(rng, 6, 20),
        taps=pick(rng, [(3, 3), pair(rng, 2, 10)]),
        stride=pair(rng, 1, 2),
        channels=1,
        multiplier=between(rng, 2, 11),
        batches=between(rng, 1, 2),
    )


@case(axis=[0, 1])
def depthwise_sequence(rng, axis):
    """Up to more positions than one tile holds."""

    def along(value: int) -> Pair:
        return (1, value) if axis else (value, 1)

    return depthwise(
        rng,
        size=along(between(rng, 12, 300)),
        taps=along(between(rng, 2, 11)),
        stride=along(between(rng, 1, 2)),
        dilation=along(pick(rng, [1, 1, 2, 8])),
        channels=between(rng, 3, 9),
    )


@case(activation=["NONE", "RELU"])
def depthwise_ties(rng, activation):
    """Scales that are powers of two, from 2 to 2^-15, put many sums halfway between two results."""
    channels, finest = 8, between(rng, 1, 15)
    shifts = rng.integers(max(finest - 4, -1), finest, channels, endpoint=True)
    m = Model()
    x = m.input([1, 12, 12, channels], "int8", Quant(1.0, 0))
    taps = rng.integers(-2, 2, [1, 3, 3, channels], endpoint=True) << np.clip(shifts - 6, 0, 5)
    w = m.constant(taps, "int8", Quant(0.5**shifts, 0, 3))
    b = m.constant(rng.integers(-9, 9, channels) << np.maximum(shifts, 0), "int32", w.quant)
    y = m.tensor(x.shape, "int8", Quant(1.0, between(rng, -20, 20)))
    options = {"stride_w": 1, "stride_h": 1, "depth_multiplier": 1, "padding": "SAME"}
    m.op("DEPTHWISE_CONV_2D", [x, w, b], y, activation=activation, **options)
    return m


@case(stride=[1, 2])
def depthwise_after_relu(rng, stride):
    """Scales on both sides of what a compiled model can pack."""
    channels, multiplier = pick(rng, [(between(rng, 2, 7), 1), (1, between(rng, 2, 7))])
    depth, sides = channels * multiplier, pair(rng, 5, 14)
    low, high = pick(rng, [(4, 11), (4, 11), (3, 12)])
    exponents = rng.uniform(low, high, depth)
    # Powers of two give many halves.
    scales = 0.5 ** np.where(rng.random(depth) < 0.5, np.ceil(exponents), exponents)
    m = Model()
    shape = [1, sides[0] * stride, sides[1] * stride, channels]
    x = m.input(shape, "int8", Quant(1.0, between(rng, -128, 127)))
    taps = random_values(rng, [1, 3, 3, depth], "int8") >> np.clip(8 - exponents, 0, 4).astype(int)
    w = m.constant(taps, "int8", Quant(scales, 0, 3))
    b = m.constant(rng.integers(-5000, 5000, depth), "int32", w.quant)
    y = m.tensor([1, *sides, depth], "int8", Quant(1.0, pick(rng, [-128, between(rng, -99, 20)])))
    options = {"stride_w": stride, "stride_h": stride, "depth_multiplier": multiplier}
    m.op("DEPTHWISE_CONV_2D", [x, w, b], y, padding="SAME", activation="RELU", **options)
    return m


@case
def depthwise_int16_bias_that_overflows(rng):
    """TFLM keeps the low 32 bits of the scaled sum."""
    m = Model()
    x = m.input([1, 7, 6, 2], "int16", Quant(1.0))
    w = m.constant(random_values(rng, [1, 3, 3, 2], "int8"), "int8", Quant(2.0**-8))
    b = m.constant(
        np.array([between(rng, -9999, 9999), pick(rng, [-1, 1]) << 40]), "int64", w.quant
    )
    options = {"stride_w": 1, "stride_h": 1, "depth_multiplier": 1, "padding": "SAME"}
    m.op("DEPTHWISE_CONV_2D", [x, w, b], m.like(x, x.shape), **options)
    return m


@case
def depthwise_int16_faint_channels(rng):
    """A channel of tiny weights has a tiny scale, and a bias past 32 bits."""
    channels = 6
    scales = 2.0 ** rng.uniform(-30, -4, channels)
    m = Model()
    x = m.input([1, 7, 6, channels], "int16", Quant(1.0))
    w = m.constant(random_values(rng, [1, 3, 3, channels], "int8"), "int8", Quant(scales, 0, 3))
    b = m.constant((rng.uniform(-3e4, 3e4, channels) / scales).astype(np.int64), "int64", w.quant)
    options = {"stride_w": 1, "stride_h": 1, "depth_multiplier": 1, "padding": "SAME"}
    m.op("DEPTHWISE_CONV_2D", [x, w, b], m.like(x, x.shape), **options)
    return m


@case
def depthwise_hybrid(rng):
    channels, multiplier = between(rng, 1, 9), pick(rng, [1, 1, 2])
    depth = channels * multiplier
    m = Model()
    x = m.input([1, 5, 6, channels], "float32")
    w = random_weights(rng, m, [1, 3, 3, depth], "int8", axis=3)
    y = m.tensor([1, 5, 6, depth], "float32")
    options = {"stride_w": 1, "stride_h": 1, "depth_multiplier": multiplier, "padding": "SAME"}
    m.op("DEPTHWISE_CONV_2D", [x, w, random_bias(rng, m, x, w, depth)], y, version=6, **options)
    return Case(m, random_inputs(rng, m), oracle="litert", tolerance=HYBRID)


def test_depth_multiplier_of_zero_is_taken_from_the_shapes():
    m = depthwise(np.random.default_rng(1), multiplier=3, depth_multiplier=0)
    assert_case(Case(m, random_inputs(np.random.default_rng(2), m), oracle="litert"))


@pytest.mark.parametrize("wrong", [-1, 1, 8])
def test_wrong_depth_multiplier(wrong):
    m = depthwise(np.random.default_rng(1), channels=5, multiplier=3, depth_multiplier=wrong)
    assert_refused(m, f"depth_multiplier is {wrong}", "5 channels", "15")


def test_filter_channels_that_are_no_multiple_of_the_inputs():
    m = depthwise(np.random.default_rng(1), channels=7, depth_multiplier=0)
    m.inputs[0].raw.shape = [1, 5, 6, 4]
    assert_refused(m, "filter", "7 channels", "multiple", "4")


def pool(rng: Rng, name: str, dtype: str, size: Pair, taps: Pair, **options: Any) -> Model:
    stride = options.pop("stride", None) or pair(rng, 1, 3)
    fits = size[0] >= taps[0] and size[1] >= taps[1]
    padding = options.pop("padding", "VALID" if fits and chance(rng) else "SAME")
    sides = [window_output(size[axis], taps[axis], stride[axis], padding) for axis in (0, 1)]
    batches, channels = between(rng, 1, 2), between(rng, 1, 13)
    m = Model()
    x = m.input([batches, *size, channels], dtype, random_quant(rng, dtype))
    m.op(
        name,
        [x],
        m.like(x, [batches, *sides, channels]),
        padding=padding,
        stride_h=stride[0],
        stride_w=stride[1],
        filter_height=taps[0],
        filter_width=taps[1],
        **({"activation": random_activation(rng)} | options),
    )
    return m


def with_oracle(rng: Rng, m: Model, in_tflm: bool) -> Case:
    return Case(m, random_inputs(rng, m), oracle="tflm" if in_tflm else "litert")


@case(name=["AVERAGE_POOL_2D", "MAX_POOL_2D"], dtype=["int8", "uint8", "int16", "float32"])
def pooling(rng, name, dtype):
    m = pool(rng, name, dtype, pair(rng, 1, 9), pair(rng, 1, 5))
    return with_oracle(rng, m, dtype != "uint8")


@case(name=["AVERAGE_POOL_2D", "MAX_POOL_2D"])
def pooling_large_window(rng, name):
    return pool(rng, name, "int8", pair(rng, 5, 14), pair(rng, 3, 8))


@case
def average_of_every_sum(rng):
    count = pick(rng, [2, 4, 6, 30, 32, between(rng, 1, 33)])
    sums = np.arange(-128 * count, 127 * count + 1)
    sums = np.resize(sums, -(-len(sums) // 4) * 4).reshape(-1, 1, 4)
    # Splits each sum into `count` values that differ by at most 1.
    image = ((sums + np.arange(count).reshape(1, -1, 1)) // count).astype(np.int8)
    m = Model()
    x = m.input([1, *image.shape], "int8", Quant(1.0))
    window = {"stride_w": 1, "stride_h": 1, "filter_width": count, "filter_height": 1}
    m.op("AVERAGE_POOL_2D", [x], m.like(x, [1, *sums.shape]), padding="VALID", **window)
    return Case(m, [image[None, None]])


@case
def l2_pooling(rng):
    return pool(rng, "L2_POOL_2D", "float32", pair(rng, 1, 9), pair(rng, 1, 5))


@case
def average_of_more_than_a_halfword_holds(rng):
    size = pair(rng, 17, 24)
    m = pool(rng, "AVERAGE_POOL_2D", "int8", size, size, padding="VALID", activation="NONE")
    shape = m.inputs[0].shape
    steps = [np.full(shape, -128), np.full(shape, 127), random_values(rng, shape, "int8")]
    return Case(m, [np.array(steps, np.int8)])


def test_pool_window_far_larger_than_its_input():
    rng = np.random.default_rng(3)
    m = pool(rng, "MAX_POOL_2D", "int8", (3, 4), (2**28, 2**28), stride=(1, 1), activation="NONE")

    def everywhere_the_largest(x):
        return [np.broadcast_to(x.max(axis=(2, 3), keepdims=True), x.shape)]

    assert_case(Case(m, random_inputs(rng, m), oracle=everywhere_the_largest))


@pytest.mark.parametrize("quant", [Quant(0.25, 3), Quant(0.5, 4)])
def test_pool_that_would_have_to_rescale(quant):
    m = Model()
    x = m.input([1, 2, 2, 1], "int8", Quant(0.5, 3))
    y = m.tensor([1, 1, 1, 1], "int8", quant, name="pooled")
    window = {"stride_w": 2, "stride_h": 2, "filter_width": 2, "filter_height": 2}
    m.op("AVERAGE_POOL_2D", [x], y, **window)
    assert_refused(m, "pooled", "scale and zero point")


def test_pool_window_larger_than_a_valid_input():
    m = pool(np.random.default_rng(1), "MAX_POOL_2D", "float32", (4, 4), (2, 2), padding="VALID")
    m.raw.operators[0].builtinOptions.filterWidth = 7
    assert_refused(m, "7 pixels", "4", "VALID")


def resize(rng: Rng, name: str, dtype: str, shape: list[int], sides: Pair, **options: Any) -> Model:
    m = Model()
    x = m.input(shape, dtype, random_quant(rng, dtype))
    m.op(name, [x, list(sides)], m.like(x, [shape[0], *sides, shape[3]]), **options)
    return m


@case(
    name=["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"],
    dtype=["int8", "uint8", "int16", "float32"],
)
def resizing(rng, name, dtype):
    shape = [between(rng, 1, 2), *pair(rng, 1, 12), between(rng, 1, 13)]
    options = pick(rng, [{}, {"align_corners": True}, {"half_pixel_centers": True}])
    m = resize(rng, name, dtype, shape, pair(rng, 1, 20), **options)
    in_tflm = dtype in ("int8", "float32") or (dtype == "int16" and name != "RESIZE_BILINEAR")
    return with_oracle(rng, m, in_tflm)


@case
def resizing_by_words(rng):
    """Doubling puts many results halfway between two values."""
    height, width = pair(rng, 4, 12)
    shape = [between(rng, 1, 2), height, width, between(rng, 7, 14)]
    half = chance(rng)
    return resize(
        rng, "RESIZE_BILINEAR", "int8", shape, (2 * height, 2 * width), half_pixel_centers=half
    )


def test_bilinear_step_that_drifts_past_the_input():
    """8 to 224 rounds the step up, so the last positions lie past the last pixel."""
    m = resize(np.random.default_rng(1), "RESIZE_BILINEAR", "int8", [1, 8, 8, 1], (224, 224))
    image = np.full([1, 1, 8, 8, 1], 77, np.int8)
    assert_case(Case(m, [image], oracle=lambda _: [np.full([1, 1, 224, 224, 1], 77, np.int8)]))


def test_bilinear_with_both_alignments():
    both = {"align_corners": True, "half_pixel_centers": True}
    m = resize(np.random.default_rng(1), "RESIZE_BILINEAR", "float32", [1, 2, 2, 1], (4, 4), **both)
    assert_refused(m, "align_corners", "half_pixel_centers")


@pytest.mark.parametrize("name", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
@pytest.mark.parametrize(
    ("sides", "words"),
    [([0, 4], ["height or width of 0"]), ([2**21, 1], ["2097152", "1048576"]), ([7, 4], ["7"])],
)
def test_resize_to_a_size_that_is_not_the_outputs(name, sides, words):
    m = Model()
    x = m.input([1, 2, 2, 1], "float32")
    m.op(name, [x, sides], m.like(x, [1, 4, 4, 1]))
    assert_refused(m, *words)
