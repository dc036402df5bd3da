"""Layers on both sides of each tile edge and each rule of the Helium kernels."""

import numpy as np

from support import (
    Case,
    Model,
    Quant,
    accumulator_quant,
    between,
    case,
    chance,
    pick,
    random_bias,
    random_quant,
    random_weights,
    window_output,
)

BIAS_TYPES = {"int8": "int32", "int16": "int64", "float32": "float32"}
ACTIVATIONS = ["NONE", "RELU6"]


def add_window(rng, m, operator, x, w, b, units, depth, **options):
    """Slides `w` over `x`, with a random stride and dilation."""
    strides = [pick(rng, [1, 1, 2, 3]) for _ in range(2)]
    dilations = [pick(rng, [1, 1, 1, 2]) for _ in range(2)]
    sizes = [window_output(x.shape[1 + i], w.shape[1 + i], strides[i], "SAME") for i in range(2)]
    y = m.tensor([x.shape[0], *sizes, units], x.dtype, accumulator_quant(rng, x, w, depth))
    m.op(
        operator,
        [x, w, b],
        y,
        padding="SAME",
        stride_h=strides[0],
        stride_w=strides[1],
        dilation_h_factor=dilations[0],
        dilation_w_factor=dilations[1],
        **options,
    )
    return m


def random_image(rng, m, channels, dtype, widest=9):
    shape = [between(rng, 1, 2), between(rng, 2, 5), between(rng, 2, widest), channels]
    return m.input(shape, dtype, random_quant(rng, dtype))


def filter_for(rng, m, x, shape, axis):
    if x.dtype == "float32":
        return random_weights(rng, m, shape, "float32")
    return random_weights(rng, m, shape, "int8", axis=axis)


@case(dtype=list(BIAS_TYPES), activation=ACTIVATIONS, taps=[1, 3])
def vector_conv(rng, dtype, activation, taps):
    m = Model()
    channels, units = pick(rng, [3, 8, 9, 15, 16, 17, 33]), between(rng, 4, 11)
    x = random_image(rng, m, channels, dtype)
    w = filter_for(rng, m, x, [units, taps, taps, channels], 0)
    b = random_bias(rng, m, x, w, units, BIAS_TYPES[dtype])
    depth = taps * taps * channels
    return add_window(rng, m, "CONV_2D", x, w, b, units, depth, activation=activation)


@case(dtype=list(BIAS_TYPES), activation=ACTIVATIONS, channels=[4, 8, 20, 32])
def vector_depthwise(rng, dtype, activation, channels):
    m = Model()
    # Wide images have more padded pixels in a row than one stretch of zero points serves.
    x = random_image(rng, m, channels, dtype, widest=20)
    height, width = pick(rng, [(3, 3), (3, 3), (5, 5), (1, 3), (2, 3), (4, 2)])
    w = filter_for(rng, m, x, [1, height, width, channels], 3)
    b = random_bias(rng, m, x, w, channels, BIAS_TYPES[dtype])
    options = {"activation": activation, "depth_multiplier": 1}
    return add_window(rng, m, "DEPTHWISE_CONV_2D", x, w, b, channels, height * width, **options)


@case
def depthwise_of_one_channel(rng):
    m = Model()
    x = random_image(rng, m, 1, "int8")
    height, width, units = between(rng, 2, 4), between(rng, 3, 4), between(rng, 3, 9)
    w = filter_for(rng, m, x, [1, height, width, units], 3)
    b = random_bias(rng, m, x, w, units)
    depth = height * width
    return add_window(rng, m, "DEPTHWISE_CONV_2D", x, w, b, units, depth, depth_multiplier=units)


@case(lowest_taps=["alternate", "all"])
def depthwise_at_the_ends_of_int8(rng, lowest_taps):
    """Two products of -128 and -128 do not add up within 16 bits."""
    m = Model()
    x = m.input([1, 4, 4, 16], "int8", Quant(0.05, 0))
    values = np.full([9, 16], -128)
    if lowest_taps == "alternate":
        values[1::2] = -127
    w = m.constant(values.reshape(1, 3, 3, 16), "int8", Quant(0.001, 0))
    b = m.constant(rng.integers(-999, 999, 16), "int32", Quant(0.05 * 0.001, 0))
    y = m.tensor(x.shape, "int8", Quant(0.07, 0))
    options = {"stride_h": 1, "stride_w": 1, "depth_multiplier": 1}
    m.op("DEPTHWISE_CONV_2D", [x, w, b], y, padding="SAME", **options)
    return Case(m, [np.stack([np.full(x.shape, level, np.int8) for level in (-128, 127)])])


@case(zero_point=[-128, 0, 127])
def dense_with_zero_point(rng, zero_point):
    m = Model()
    rows, depth, units = between(rng, 1, 5), between(rng, 1, 50), between(rng, 4, 13)
    x = m.input([rows, depth], "int8", Quant(0.05, zero_point))
    w = random_weights(rng, m, [units, depth], "int8", axis=pick(rng, [0, None]))
    b = random_bias(rng, m, x, w, units) if chance(rng) else None
    m.op(
        "FULLY_CONNECTED",
        [x, w, b],
        m.tensor([rows, units], "int8", accumulator_quant(rng, x, w, depth)),
    )
    return m


@case(bias_type=["int32", "int64"], rows=[1, 3, 5])
def dense_of_16x8(rng, bias_type, rows):
    m = Model()
    depth, units = between(rng, 8, 40), between(rng, 4, 11)
    x = m.input([rows, depth], "int16", random_quant(rng, "int16"))
    w = random_weights(rng, m, [units, depth], "int8")
    b = random_bias(rng, m, x, w, units, bias_type)
    y = m.tensor([rows, units], "int16", accumulator_quant(rng, x, w, depth))
    m.op("FULLY_CONNECTED", [x, w, b], y)
    return m


@case(depth=[511, 512, 1100])
def sums_of_16x8_near_32_bits(rng, depth):
    """With the ends of both types, 511 products fit 32 bits and 512 do not."""
    m = Model()
    rows, units = 4, between(rng, 4, 6)
    x = m.input([rows, depth], "int16", Quant(0.001, 0))
    w = m.constant(np.full([units, depth], -128), "int8", Quant(0.001, 0))
    b = m.constant(rng.integers(0, 999, units), "int64", Quant(0.001 * 0.001, 0))
    m.op("FULLY_CONNECTED", [x, w, b], m.tensor([rows, units], "int16", Quant(0.2, 0)))
    return Case(m, [np.stack([np.full(x.shape, level, np.int16) for level in (-32768, 32767)])])


@case(operator=["CONV_2D", "DEPTHWISE_CONV_2D"], has_weights=[False, True])
def vast_bias_of_16x8(rng, operator, has_weights):
    """Pruning leaves channels whose bias exceeds 32 bits, under a tiny scale."""
    m = Model()
    x = m.input([1, 3, 3, 8], "int16", Quant(0.001, 0))
    axis = 0 if operator == "CONV_2D" else 3
    values = rng.integers(-127, 128, [8, 3, 3, 8] if axis == 0 else [1, 3, 3, 8])
    scales, biases = np.full(8, 0.001), rng.integers(-9999, 9999, 8)
    for channel in (1, 6):
        scales[channel] = 2.0 ** -between(rng, 26, 31)
        biases[channel] = pick(rng, [-1, 1]) * between(rng, 2**32, 2**38)
        np.moveaxis(values, axis, 0)[channel] *= has_weights
    w = m.constant(values, "int8", Quant(list(scales), [0] * 8, axis))
    b = m.constant(biases, "int64", Quant(list(scales * 0.001), [0] * 8, 0))
    y = m.tensor(x.shape, "int16", Quant(0.001, 0))
    options = {} if axis == 0 else {"depth_multiplier": 1}
    m.op(operator, [x, w, b], y, padding="SAME", stride_h=1, stride_w=1, **options)
    return m


@case(window=[(1, 256), (1, 257), (32, 64), (33, 63)])
def average_of_a_large_window(rng, window):
    """A row's sum must fit 16 bits, and the reciprocal must round as a division does."""
    m = Model()
    x = m.input([1, *window, 3], "int8", random_quant(rng, "int8"))
    options = {"filter_height": window[0], "filter_width": window[1], "padding": "VALID"}
    m.op("AVERAGE_POOL_2D", [x], m.like(x, [1, 1, 1, 3]), stride_h=1, stride_w=1, **options)
    count = window[0] * window[1]
    # Each channel's mean lies at a half, or as near to one as it can.
    raised = np.arange(count)[:, None] < count // 2 + np.array([-1, 0, 1])
    levels = (-128, 126, between(rng, -127, 125))
    return Case(m, [np.stack([(at + raised).astype(np.int8).reshape(x.shape) for at in levels])])
