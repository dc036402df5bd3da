"""CONV_2D and FULLY_CONNECTED on int8, with int8 or int4 weights."""

import itertools
import math

import numpy as np
import pytest

from support import (
    Case,
    Model,
    Quant,
    accumulator_quant,
    assert_case,
    assert_matches,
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
    run_midge,
    run_tflm,
    window_output,
)


def weights(rng, m, shape, dtype="int8", per_channel=None):
    """Mostly from -127 up, as converters write them and as a compiled model can pack them."""
    if per_channel is None:
        per_channel = chance(rng, 0.7)
    if dtype == "int4" or chance(rng, 0.15):
        return random_weights(rng, m, shape, dtype, 0 if per_channel else None)
    scales = rng.uniform(0.001, 0.008, shape[0] if per_channel else 1)
    return m.constant(np.maximum(random_values(rng, shape, "int8"), -127), "int8", Quant(scales))


def optional_bias(rng, m, x, w):
    return [random_bias(rng, m, x, w, w.shape[0])] if chance(rng, 0.8) else []


def conv(rng, image, units, taps, stride=(1, 1), dilation=(1, 1), padding=None, **more):
    m = Model()
    batches, height, width, channels = image
    fits = all(size > (n - 1) * d for size, n, d in zip(image[1:3], taps, dilation, strict=True))
    padding = padding or ("VALID" if fits and chance(rng, 0.4) else "SAME")
    x = m.input(image, "int8", random_quant(rng, "int8"))
    shape = [units, *taps, channels // more.get("groups", 1)]
    w = weights(rng, m, shape, more.get("dtype", "int8"))
    rows = window_output(height, taps[0], stride[0], padding, dilation[0])
    columns = window_output(width, taps[1], stride[1], padding, dilation[1])
    quant = accumulator_quant(rng, x, w, math.prod(shape[1:]))
    m.op(
        "CONV_2D",
        [x, w, *optional_bias(rng, m, x, w)],
        m.tensor([batches, rows, columns, units], "int8", quant),
        padding=padding,
        stride_h=stride[0],
        stride_w=stride[1],
        dilation_h_factor=dilation[0],
        dilation_w_factor=dilation[1],
        activation=random_activation(rng),
    )
    return m


def image(rng, channels, largest=7):
    return [pick(rng, [1, 1, 2]), between(rng, 1, largest), between(rng, 1, largest), channels]


def pair(rng, low, high):
    return between(rng, low, high), between(rng, low, high)


@case(depth=["shallow", "deep"])
def conv_pointwise(rng, depth):
    channels = between(rng, 1, 12) if depth == "shallow" else between(rng, 13, 80)
    units = between(rng, 1, 14 if depth == "shallow" else 40)
    return conv(rng, image(rng, channels), units, (1, 1))


@case
def conv_pointwise_strided(rng):
    return conv(rng, image(rng, between(rng, 1, 20)), between(rng, 1, 9), (1, 1), pair(rng, 2, 3))


@case
def conv_whole_words(rng):
    shape = image(rng, 4 * between(rng, 1, 4))
    return conv(rng, shape, between(rng, 2, 20), (3, 3), pair(rng, 1, 2))


@case(rows=["short", "odd", "long"])
def conv_heavy_enough_for_three_pixels(rng, rows):
    channels = between(rng, *{"short": (1, 1), "odd": (1, 7), "long": (8, 20)}[rows])
    taps = pair(rng, 1, 3) if rows == "short" else pair(rng, 2, 4)
    shape = [pick(rng, [1, 1, 2]), between(rng, 8, 12), between(rng, 8, 14), channels]
    return conv(rng, shape, between(rng, 2, 13), taps, (between(rng, 1, 2), 1))


@case(channels=["shallow", "deep"])
def conv_3x3_large_enough_for_winograd(rng, channels):
    shallow = channels == "shallow"
    depth = between(rng, 14, 17) if shallow else between(rng, 18, 37)
    sizes = pair(rng, 9, 12) if shallow else pair(rng, 5, 8)
    units = between(rng, 14, 20) if shallow else between(rng, 7, 13)
    return conv(rng, [pick(rng, [1, 1, 2]), *sizes, depth], units, (3, 3))


@case
def conv_few_channels(rng):
    shape = image(rng, between(rng, 1, 3), 9)
    return conv(rng, shape, between(rng, 1, 10), pair(rng, 1, 5), pair(rng, 1, 2))


@case
def conv_dilated(rng):
    shape = image(rng, between(rng, 1, 9), 10)
    return conv(rng, shape, between(rng, 1, 9), pair(rng, 1, 3), pair(rng, 1, 4), pair(rng, 1, 3))


@case
def conv_one_row(rng):
    shape = [between(rng, 1, 3), 1, between(rng, 3, 14), between(rng, 1, 11)]
    return conv(rng, shape, between(rng, 3, 11), (1, between(rng, 2, 5)))


@case
def conv_windows_side_by_side(rng):
    taps = pair(rng, 1, 3)
    shape = [2, taps[0] * between(rng, 1, 3), taps[1] * between(rng, 1, 2), between(rng, 1, 6)]
    return conv(rng, shape, between(rng, 1, 9), taps, taps)


@case
def conv_grouped(rng):
    groups = between(rng, 2, 3)
    shape = image(rng, groups * between(rng, 1, 8), 5)
    units = groups * between(rng, 1, 5)
    return conv(rng, shape, units, pair(rng, 1, 3), pair(rng, 1, 2), groups=groups)


@case
def conv_int4(rng):
    shape = image(rng, between(rng, 1, 7), 5)
    return conv(rng, shape, between(rng, 1, 7), pair(rng, 1, 3), dtype="int4")


def dense(rng, rows, depth, units, dtype="int8"):
    m = Model()
    x = m.input([*rows, depth], "int8", random_quant(rng, "int8"))
    w = weights(rng, m, [units, depth], dtype, per_channel=dtype == "int8" and chance(rng))
    keep = chance(rng)
    shape = [*rows, units] if keep else [math.prod(rows), units]
    y = m.tensor(shape, "int8", accumulator_quant(rng, x, w, depth))
    inputs = [x, w, *optional_bias(rng, m, x, w)]
    m.op("FULLY_CONNECTED", inputs, y, activation=random_activation(rng), keep_num_dims=keep)
    return m


@case(depth=["shallow", "deep"])
def dense_one_row(rng, depth):
    size = between(rng, 1, 12) if depth == "shallow" else between(rng, 13, 100)
    return dense(rng, [1], size, between(rng, 1, 19))


@case
def dense_rows(rng):
    return dense(rng, pair(rng, 1, 3), between(rng, 1, 40), between(rng, 1, 11))


@case
def dense_int4(rng):
    return dense(rng, [between(rng, 1, 4)], between(rng, 1, 21), between(rng, 1, 9), "int4")


@case
def dense_with_run_time_filter(rng):
    m = Model()
    rows, depth, units = between(rng, 1, 5), between(rng, 1, 30), between(rng, 1, 9)
    x = m.input([rows, depth], "int8", random_quant(rng, "int8"))
    w = m.input([units, depth], "int8", Quant(0.01))
    y = m.tensor([rows, units], "int8", accumulator_quant(rng, x, w, depth))
    m.op("FULLY_CONNECTED", [x, w, None], y)
    return m


def scaled_sums(rng, filters, bias, scales, inputs, zero_point=0, activation="NONE"):
    """A 1x1 convolution with exactly these output scales, on inputs of [steps, rows, depth]."""
    m = Model()
    units, depth = filters.shape
    rows = inputs.shape[1]
    x = m.input([1, 1, rows, depth], "int8", Quant(1.0, zero_point))
    w = m.constant(filters.reshape(units, 1, 1, depth), "int8", Quant(scales))
    b = m.constant(bias, "int32", Quant(scales))
    y = m.tensor([1, 1, rows, units], "int8", Quant(1.0, between(rng, -100, 100)))
    m.op("CONV_2D", [x, w, b], y, stride_w=1, stride_h=1, activation=activation)
    return Case(m, [inputs])


# A compiled convolution rounds in a cheaper way only in the middling range.
SHIFTS = {
    "left": (-2, 2),
    "small": (2, 3),
    "middling": (3, 13),
    "large": (14, 14),
    "vast": (15, 24),
}


@case(rows=[1, 7], shifts=list(SHIFTS))
def rounding_of_halves(rng, rows, shifts):
    """Sums on and beside the halves of either sign, where the two roundings matter."""
    low, high = SHIFTS[shifts]
    units, depth = 26, 5
    bits = rng.integers(low, high, units, endpoint=True)
    bias = (rng.integers(-120, 120, units) + 0.5) * 2.0**bits
    filters = np.eye(depth)[np.arange(units) % depth]
    return scaled_sums(rng, filters, bias, 2.0**-bits, rng.integers(-3, 4, (4, rows, depth)))


@case(rows=[1, 5])
def pruned_units(rng, rows):
    """Pruning leaves filters of zeros, with vast biases and tiny scales."""
    units, depth = between(rng, 4, 12), between(rng, 4, 20)
    pruned = rng.random(units) < 0.5
    filters = rng.integers(-127, 128, (units, depth)) * ~pruned[:, np.newaxis]
    bias = np.where(pruned, rng.integers(-(2**31), 2**31, units), rng.integers(-999, 999, units))
    scales = np.where(pruned, 2.0 ** -rng.uniform(22, 36, units), 0.002)
    inputs = random_values(rng, (2, rows, depth), "int8")
    return scaled_sums(rng, filters, bias, scales, inputs, -7, pick(rng, ["NONE", "RELU"]))


@case
def sums_around_24_bits(rng):
    """The packed kernel must be chosen only where no input takes a sum past its 24 bits."""
    depth = between(rng, 250, 268)
    filters = np.outer(rng.choice([-127, 127], 4), np.ones(depth))
    extremes = np.repeat([[[-128], [127]]], depth, axis=2)
    return scaled_sums(rng, filters, np.zeros(4), np.full(4, 1.3 * 2.0**-18), extremes, -128)


@case(twice=[False, True])
def products_that_fill_a_halfword(rng, twice):
    """Two products share a halfword on cores without SIMD, unless both weights may be -128."""
    units, depth = 20, between(rng, 2, 19)
    filters = rng.choice([-128, -127, 127], (units, depth))
    filters[0] = -128
    if not twice:
        filters[:, 1::2] = np.maximum(filters[:, 1::2], -127)
    inputs = rng.choice([-128, -128, 127], (2, 9, depth))
    inputs[0, :4] = -128
    # The first pixels' outputs are near zero, and show an error of 4 in their sums.
    bias = 128 * filters.sum(axis=1)
    scales = np.where(np.arange(units) < 10, 0.25, 2.0**-12)
    return scaled_sums(rng, filters, bias, scales, inputs)


@case(activation=["NONE", "RELU"])
def sums_of_any_size(rng, activation):
    """Thumb-1 scales a sum by its halves, so every bit of both must count."""
    units = 4 * between(rng, 20, 24)
    bias = rng.choice([-1, 1], units) * 2.0 ** rng.uniform(8, 30.99, units)
    scales = np.minimum((rng.integers(1, 27, units) + 0.5) / abs(bias), 0.4)
    inputs = random_values(rng, (2, 5, 2), "int8")
    filters = rng.integers(-2, 3, (units, 2))
    return scaled_sums(rng, filters, bias, scales, inputs, 0, activation)


@case
def dense_after_relu(rng):
    """Cores without SIMD pass over the inputs that are at their zero point."""
    m = Model()
    depth, units = between(rng, 1, 40), between(rng, 8, 40)
    x = m.input([1, depth], "int8", Quant(0.05, -128))
    w = weights(rng, m, [units, depth])
    y = m.tensor([1, units], "int8", accumulator_quant(rng, x, w, depth))
    m.op("FULLY_CONNECTED", [x, w, *optional_bias(rng, m, x, w)], y)
    inputs = random_values(rng, (3, 1, depth), "int8")
    return Case(m, [np.where(rng.random(inputs.shape) < 0.5, np.int8(-128), inputs)])


def dense_model(x_shape=(1, 8), w_shape=(3, 8), y_shape=(1, 3), biases=3, **options):
    m = Model()
    x = m.input(x_shape, "int8", Quant(0.1))
    w = m.constant(np.ones(w_shape), "int8", Quant(0.01))
    b = m.constant(np.zeros(biases), "int32", Quant(0.001))
    m.op("FULLY_CONNECTED", [x, w, b], m.tensor(y_shape, "int8", Quant(0.2)), **options)
    return m


def test_dense_scales_that_differ_a_hundredfold():
    m = Model()
    x = m.input([1, 4], "int8", Quant(0.5))
    w = m.constant([[10, 20, 30, 40]] * 2, "int8", Quant([0.001, 0.1]))
    m.op("FULLY_CONNECTED", [x, w], m.tensor([1, 2], "int8", Quant(0.15)))
    # Both sums are 300, so the real outputs are 0.15 and 15.
    assert run_midge(m, [np.array([[[1, 2, 3, 4]]], np.int8)])[0].tolist() == [[[1, 100]]]


@pytest.mark.parametrize("offset", [0, 4, 8, 12])
def test_deep_dense_layer_at_every_alignment(offset):
    """The twin tests of `dense_1280_to_2` move the activations; this moves the filter."""
    rng = np.random.default_rng(offset)
    m = Model(buffer_alignment=4)
    x = m.input([1, 1280], "int8", Quant(0.05, -3))
    values = random_values(rng, [2, 1280], "int8")
    w = m.constant(values, "int8", Quant(0.004))
    m.op("FULLY_CONNECTED", [x, w], m.tensor([1, 2], "int8", accumulator_quant(rng, x, w, 1280)))
    # In the file, the metadata's name lies before the buffers, and the description after them.
    m.metadata("", b"")
    for before, after in itertools.product(range(4), repeat=2):
        m.root.metadata[0].name, m.root.description = "word" * before, "word" * after
        if bytes(m).index(values.tobytes()) % 16 == offset:
            assert_case(Case(m, random_inputs(rng, m)))
            return
    pytest.fail("no padding put the filter at that offset")


@case
def dense_1280_to_2(rng):
    return dense(rng, [1], 1280, 2)


@pytest.mark.parametrize(("name", "expected"), [("FULLY_CONNECTED", 41), ("CONV_2D", 40)])
def test_only_dense_rounds_the_product_of_scales_to_float(name, expected):
    """As TFLM 90b983c2 does. The wheel keeps a double for both, so it is no oracle here."""
    scales = np.array([0.0123457, 0.00765433, 1024], np.float32)
    exact = float(scales[0]) * float(scales[1]) / 1024
    rounded = float(scales[0] * scales[1]) / 1024
    total = round(40.5 / ((exact + rounded) / 2))
    assert total * exact < 40.5 < total * rounded
    m = Model()
    x = m.input([1, 1, 1, 4], "int8", Quant(scales[0]))
    ones, options = ([1, 1], {"stride_w": 1, "stride_h": 1}) if name == "CONV_2D" else ([], {})
    w = m.constant(np.zeros((1, *ones, 4)), "int8", Quant(scales[1]))
    b = m.constant([total], "int32", Quant(scales[0] * scales[1]))
    m.op(name, [x, w, b], m.tensor([1, *ones, 1], "int8", Quant(scales[2])), **options)
    assert run_midge(m, [np.zeros((1, *x.shape), np.int8)])[0].item() == expected


def test_dense_filter_with_a_zero_point():
    m = Model()
    x = m.input([1, 4], "int8", Quant(1.0, 1))
    w = m.constant([[5, 6, 7, 8]] * 4, "int8", Quant(0.1, 4))
    m.op("FULLY_CONNECTED", [x, w], m.tensor([1, 4], "int8", Quant(1.0)))
    inputs = [np.array([[[11, 21, 31, 41]]], np.int8)]
    assert run_midge(m, inputs)[0].tolist() == [[[30] * 4]]


def test_dense_output_that_keeps_its_axes_without_saying_so():
    m = dense_model(x_shape=(2, 3, 8), y_shape=(2, 3, 3))
    inputs = random_inputs(np.random.default_rng(0), m)
    assert_matches(run_midge(m, inputs), run_tflm(bytes(m), inputs))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"x_shape": (1, 7)}, ["7 values", "rows have 8"]),
        ({"x_shape": (2, 4), "keep_num_dims": True}, ["4 values", "rows have 8"]),
        ({"w_shape": (3, 1, 8)}, ["rank 3", "rank 2"]),
        ({"y_shape": (1, 2)}, ["FULLY_CONNECTED", "1x2"]),
        ({"biases": 2}, ["bias", "2 values", "3 output channels"]),
        ({"weights_format": 1}, ["weights_format"]),
        ({"activation": "TANH"}, ["fused_activation_function"]),
    ],
)
def test_dense_refusals(changes, words):
    assert_refused(dense_model(**changes), *words)


def conv_model(w_shape=(4, 3, 3, 6), y_shape=(1, 5, 5, 4), bias="int32", scales=0.01, **options):
    m = Model()
    x = m.input([1, 5, 5, 6], "int8", Quant(0.1))
    w = m.constant(np.ones(w_shape), "int8", Quant(scales))
    b = m.constant(np.zeros(w_shape[0]), bias, Quant(0.001))
    y = m.tensor(y_shape, "int8", Quant(0.2))
    m.op("CONV_2D", [x, w, b], y, **{"stride_w": 1, "stride_h": 1, "padding": "SAME", **options})
    return m


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"stride_h": 0}, ["stride of 0"]),
        ({"stride_w": -2}, ["stride of -2"]),
        ({"dilation_w_factor": 0}, ["dilation factor of 0"]),
        ({"dilation_h_factor": 2**31 - 1}, ["dilation 2147483647", "limit"]),
        ({"padding": 2}, ["padding is 2"]),
        ({"padding": "VALID", "dilation_h_factor": 3}, ["spans 7", "only 5"]),
        ({"w_shape": (4, 3, 3, 4)}, ["has 6 channels", "the 4 that the filter reads"]),
        ({"w_shape": (4, 3, 3, 7)}, ["has 6 channels", "the 7 that the filter reads"]),
        ({"w_shape": (4, 3, 3, 2)}, ["4 output channels", "3 groups"]),
        ({"w_shape": (4, 9, 6)}, ["rank 3", "rank 4"]),
        ({"y_shape": (1, 4, 5, 4)}, ["CONV_2D", "1x4x5x4"]),
        ({"bias": "int64"}, ["int64", "int32"]),
        ({"scales": [0.1, 0.2]}, ["2 quantisation scales", "4 channels"]),
    ],
)
def test_convolution_refusals(changes, words):
    assert_refused(conv_model(**changes), *words)


@case(option=["stride", "dilation"])
def conv_with_vast(rng, option):
    """Offsets that would overflow if they were multiplied by a pitch before they were tested."""
    vast = (2**14 + between(rng, 0, 9),) * 2
    return conv(rng, image(rng, 8), 4, (3, 3), padding="SAME", **{option: vast})
