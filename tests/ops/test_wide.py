"""Convolutions and dense layers beyond int8, transposed convolutions, and matrix products."""

import math
from dataclasses import replace

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from support import (
    HYBRID,
    Case,
    Model,
    Quant,
    Tolerance,
    accumulator_quant,
    assert_case,
    assert_refused,
    between,
    broadcastable_shapes,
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

# The types of the activations, the weights and the bias.
TYPES = {
    "float": ("float32", "float32", "float32"),
    "hybrid": ("float32", "int8", "float32"),
    "int8": ("int8", "int8", "int32"),
    "uint8": ("uint8", "uint8", "int32"),
    "bias32": ("int16", "int8", "int32"),
    "bias64": ("int16", "int8", "int64"),
    "int16": ("int16", "int16", None),
}
WIDE_FORMS = ["float", "hybrid", "uint8", "bias32", "bias64"]
# What rounding the activations to 16 bits may cost, against float weights of the same values.
ROUNDED_TO_16_BITS = Tolerance(floats=1e-3)
INT32, INT64 = schema.TensorType.INT32, schema.TensorType.INT64


class Layer:
    """A model of one layer, in the making."""

    def __init__(self, rng, form, input_shape, filter_shape, axis=0):
        self.rng, self.form, self.m = rng, form, Model()
        dtype, weight_type, bias_type = TYPES[form]
        self.x = self.m.input(input_shape, dtype, random_quant(rng, dtype))
        per_channel = axis is not None and chance(rng, 0.7)
        self.w = random_weights(
            rng, self.m, filter_shape, weight_type, axis if per_channel else None
        )
        self.b = None
        if axis is not None and (form == "uint8" or form.startswith("bias") or chance(rng, 0.7)):
            self.b = random_bias(rng, self.m, self.x, self.w, filter_shape[axis], bias_type)

    def output(self, shape, depth):
        quant = accumulator_quant(self.rng, self.x, self.w, depth)
        return self.m.tensor(shape, self.x.dtype, quant)

    def biases(self):
        return [] if self.b is None else [self.b]

    def case(self):
        inputs = random_inputs(self.rng, self.m)
        if self.form == "uint8":
            return Case(self.m, inputs, "litert")
        if self.form != "hybrid":
            return Case(self.m, inputs)
        twin = self.with_float_weights()
        return Case(self.m, inputs, lambda *values: run_tflm(twin, values), ROUNDED_TO_16_BITS)

    def with_float_weights(self):
        raw, shape = self.w.raw, self.w.shape
        stored = self.m.root.buffers[raw.buffer].data.view(np.int8).reshape(shape)
        along = [-1 if axis == self.w.quant.axis else 1 for axis in range(len(shape))]
        floats = Model()
        real = floats.constant(stored * raw.quantization.scale.reshape(along), "float32")
        self.m.root.buffers.append(floats.root.buffers[real.raw.buffer])
        real.raw.buffer = len(self.m.root.buffers) - 1
        self.m.raw.tensors[self.w.index] = real.raw
        twin = bytes(self.m)
        self.m.raw.tensors[self.w.index] = raw
        self.m.root.buffers.pop()
        return twin


def conv_layer(rng, form, size, taps, depth, channels, *, groups=1, steps=None, **options):
    """`size` and `taps` are (height, width); `steps` are the strides, then the dilations."""
    batches = pick(rng, [1, 1, 2])
    steps = steps or [1, 1, 1, 1]
    strides, dilations = steps[:2], steps[2:]
    fits = all((t - 1) * d < s for s, t, d in zip(size, taps, dilations, strict=True))
    padding = "VALID" if fits and chance(rng, 0.3) else "SAME"
    layer = Layer(rng, form, [batches, *size, depth * groups], [channels * groups, *taps, depth])
    out = [window_output(size[i], taps[i], strides[i], padding, dilations[i]) for i in (0, 1)]
    layer.m.op(
        "CONV_2D",
        [layer.x, layer.w, *layer.biases()],
        layer.output([batches, *out, channels * groups], math.prod(taps) * depth),
        padding=padding,
        stride_h=strides[0],
        stride_w=strides[1],
        dilation_h_factor=dilations[0],
        dilation_w_factor=dilations[1],
        **{"activation": random_activation(rng), **options},
    )
    return layer


def dense_layer(rng, form, rows, depth, units, **options):
    layer = Layer(rng, form, [*rows, depth], [units, depth])
    keep = chance(rng)
    y = layer.output([*rows, units] if keep else [math.prod(rows), units], depth)
    options = {"activation": random_activation(rng), "keep_num_dims": keep, **options}
    layer.m.op("FULLY_CONNECTED", [layer.x, layer.w, layer.b], y, **options)
    return layer


def pair(rng, low, high):
    return [between(rng, low, high), between(rng, low, high)]


@case(form=WIDE_FORMS)
def conv(rng, form):
    steps = pair(rng, 1, 3) + (pair(rng, 1, 3) if chance(rng, 0.3) else [1, 1])
    groups = between(rng, 2, 3) if form != "uint8" and chance(rng, 0.25) else 1
    shape = pair(rng, 1, 12), pair(rng, 1, 4), between(rng, 1, 9), between(rng, 1, 9)
    return conv_layer(rng, form, *shape, groups=groups, steps=steps).case()


@case(form=WIDE_FORMS)
def pointwise(rng, form):
    depth, channels = between(rng, 1, 40), pick(rng, [1, 2, 7, 16, 63, 65, 70])
    groups = 2 if form != "uint8" and chance(rng, 0.2) else 1
    return conv_layer(rng, form, pair(rng, 1, 9), [1, 1], depth, channels, groups=groups).case()


@case(form=["hybrid", "uint8", "bias32", "bias64"])
def conv_deep(rng, form):
    """Windows of more values than a panel holds."""
    depth, channels = between(rng, 52, 115), pick(rng, [1, 4, 5, 66])
    return conv_layer(rng, form, pair(rng, 1, 4), [3, 3], depth, channels).case()


@case(form=WIDE_FORMS)
def dense(rng, form):
    rows = pick(rng, [[1], [1], [2], [3], [1, 5], [2, 3, 3]])
    depth = pick(rng, [between(rng, 1, 8), between(rng, 9, 70), between(rng, 477, 484), 1001])
    return dense_layer(rng, form, rows, depth, pick(rng, [1, 2, 3, 4, 9, 67])).case()


@case(form=["float", "bias32", "bias64"])
def dense_with_run_time_weights(rng, form):
    """Set-up cannot then see that the bias is small."""
    layer = dense_layer(rng, form, [between(rng, 1, 5)], between(rng, 1, 30), between(rng, 1, 9))
    m, inputs = layer.m, random_inputs(rng, layer.m, steps=1)
    for slot, stored in enumerate([layer.w, *layer.biases()], start=1):
        m.raw.operators[0].inputs[slot] = m.input(stored.shape, stored.dtype, stored.quant).index
        inputs.append(m.root.buffers[stored.raw.buffer].data.view(stored.dtype)[None])
    return Case(m, inputs)


@case(form=["bias32", "bias64"])
def dense_int16_zero_points(rng, form):
    layer = dense_layer(rng, form, [between(rng, 1, 3)], between(rng, 1, 20), between(rng, 1, 5))
    for tensor in pick(rng, [[0], [-1], [0, -1]]):
        layer.m.raw.tensors[tensor].quantization.zeroPoint = [between(rng, -9000, 9000)]
    return layer.case()


@case(operator=["conv", "dense"])
def int16_without_bias(rng, operator):
    if operator == "conv":
        layer = conv_layer(rng, "bias64", pair(rng, 2, 6), pair(rng, 1, 3), 5, 6)
    else:
        layer = dense_layer(rng, "bias64", [9], 21, 17)
    del layer.m.raw.operators[0].inputs[2]
    # With no bias to tell by, the node declares how wide its sums are.
    layer.m.raw.operators[0].builtinOptions.quantizedBiasType = pick(rng, [0, INT32, INT64])
    return layer.case()


@case
def dense_int16_extremes(rng):
    """Sums and biases at and beyond what 32 bits hold."""
    m = Model()
    depth, units = pick(rng, [255, 480, 481, 512, 1100]), 12
    x = m.input([3, depth], "int16", Quant(2**-15))
    w = m.constant(np.repeat([[-128], [127]] * 6, depth, 1), "int8", Quant(2**-7))
    edge = 2**31 - depth * 2**22
    sizes = [0, edge - 2**22, edge - 1, edge, 2**31 - 1, 2**33]
    biases = np.repeat(sizes, 2) * pick(rng, [[1, -1] * 6, [-1, 1] * 6, [1] * 12])
    b = m.constant(biases, "int64", Quant(2**-22))
    m.op("FULLY_CONNECTED", [x, w, b], m.tensor([3, units], "int16", Quant(rng.uniform(0.1, 0.2))))
    rows = [[-32768] * depth, [32767] * depth, random_values(rng, [depth], "int16")]
    return Case(m, [np.array([rows])])


@case(form=["uint8", "bias32", "bias64"])
def dense_large_scales(rng, form):
    """Scales on both sides of one half, where the tuned kernels change their rounding code."""
    dtype, weight_type, bias_type = TYPES[form]
    m, zero = Model(), 128 if form == "uint8" else 0
    x = m.input([5, 3], dtype, Quant(1.0, zero))
    scales = rng.uniform(0.2, 3) if form == "uint8" else [0.0001, 0.25, 0.49999, 0.5, 1.0, 2.7]
    w = m.constant(rng.integers(-3, 4, [6, 3]) + zero, weight_type, Quant(scales, zero))
    b = m.constant(rng.integers(-9, 9, 6), bias_type, Quant(scales))
    m.op("FULLY_CONNECTED", [x, w, b], m.tensor([5, 6], dtype, Quant(1.0, zero)))
    inputs = [rng.integers(-20, 20, [2, 5, 3]) + zero]
    return Case(m, inputs, "litert" if form == "uint8" else "tflm")


def transposed_size(rng, size, taps, stride, padding):
    """One of the lengths that a convolution would take down to `size`."""
    return (size - 1) * stride + (1 if padding == "SAME" else taps) + between(rng, 0, stride - 1)


def transpose_conv_layer(rng, form, depth, **options):
    size, taps, strides = pair(rng, 1, 7), pair(rng, 1, 5), pair(rng, 1, 3)
    if depth > 100:
        size, taps = pair(rng, 1, 3), pair(rng, 2, 3)
    batches, channels, padding = (
        between(rng, 1, 2),
        between(rng, 1, 9),
        pick(rng, ["SAME", "VALID"]),
    )
    layer = Layer(rng, form, [batches, *size, depth], [channels, *taps, depth])
    out = [transposed_size(rng, size[i], taps[i], strides[i], padding) for i in (0, 1)]
    shape = [batches, *out, channels]
    layer.m.op(
        "TRANSPOSE_CONV",
        [shape, layer.w, layer.x, *layer.biases()],
        layer.output(shape, max(math.prod(taps) // math.prod(strides), 1) * depth),
        padding=padding,
        stride_h=strides[0],
        stride_w=strides[1],
        **{"activation": random_activation(rng), **options},
    )
    return layer


@case(form=["float", "hybrid", "int8", "uint8", "bias64"])
def transpose_conv(rng, form):
    depth = pick(rng, [between(rng, 1, 20)] * 3 + [between(rng, 130, 500)])
    return transpose_conv_layer(rng, form, depth).case()


@case
def transpose_conv_int16_bias(rng):
    layer = transpose_conv_layer(rng, "bias64", between(rng, 1, 3))
    bias = layer.m.constant(random_values(rng, layer.b.shape, "int16"), "int16", layer.b.quant)
    layer.m.raw.operators[0].inputs[3] = bias.index
    return layer.case()


@case
def transpose_conv_int32_bias(rng):
    """TFLM reads every bias but an int16 one as int64."""
    layer = transpose_conv_layer(rng, "bias32", between(rng, 1, 9), quantized_bias_type="int32")
    return Case(layer.m, random_inputs(rng, layer.m), "litert", Tolerance(int16=1))


@case(form=["float", "int8"])
def transpose_conv_cropped_or_padded(rng, form):
    """An output of another size than the input's convolution would have."""
    size, out = pair(rng, 1, 6), pair(rng, 1, 14)
    layer = Layer(rng, form, [1, *size, 3], [2, *pair(rng, 1, 4), 3])
    shape, strides = [1, *out, 2], pair(rng, 1, 4)
    inputs = [shape, layer.w, layer.x, *layer.biases()]
    y = layer.output(shape, 6)
    layer.m.op("TRANSPOSE_CONV", inputs, y, stride_h=strides[0], stride_w=strides[1])
    return layer.case()


def matmul_layer(rng, form, constant):
    left, right, batch = broadcastable_shapes(rng, (0, 3), 3)
    rows, columns = between(rng, 1, 9), between(rng, 1, 9)
    depth = pick(rng, [between(rng, 1, 8), between(rng, 9, 35)])
    adj_x, adj_y = chance(rng), chance(rng)
    left += [depth, rows] if adj_x else [rows, depth]
    right += [columns, depth] if adj_y else [depth, columns]
    dtype = TYPES[form][0]
    layer = Layer(rng, form, left, right, axis=None)
    if form == "hybrid" and chance(rng):
        axis = len(right) - (2 if adj_y else 1)
        layer.w = random_weights(rng, layer.m, right, "int8", axis)
    elif form != "hybrid":
        quant = random_quant(rng, dtype)
        values = random_values(rng, right, dtype)
        layer.w = (
            layer.m.constant(values, dtype, quant)
            if constant
            else layer.m.input(right, dtype, quant)
        )
    y = layer.output([*batch, rows, columns], depth * {"int8": 9, "int16": 2**16}.get(form, 1))
    layer.m.op("BATCH_MATMUL", [layer.x, layer.w], y, adj_x=adj_x, adj_y=adj_y)
    return layer


@case(form=["float", "int8", "int16"])
def batch_matmul(rng, form):
    return matmul_layer(rng, form, constant=False).case()


@case(form=["float", "hybrid", "int8", "int16"])
def batch_matmul_by_constant(rng, form):
    return matmul_layer(rng, form, constant=True).case()


@case
def batch_matmul_int16_scales(rng):
    """Shifts on both sides of a word's width."""
    m = Model()
    a, b = m.input([3, 7], "int16", Quant(1.0)), m.input([5, 7], "int16", Quant(1.0))
    bits = between(rng, 8, 15)
    for shift in (2 * bits - 16, 2 * bits - 13, 16, 17, 18, 31):
        y = m.tensor([3, 5], "int16", Quant(2.0**shift * rng.uniform(0.5, 1)))
        m.output(m.op("BATCH_MATMUL", [a, b], y, adj_y=True))
    return Case(m, [values >> (15 - bits) for values in random_inputs(rng, m)])


@case
def batch_matmul_of_rank_6(rng):
    m = Model()
    a, b = m.input([2, 1, 3, 1, 2, 3]), m.input([2, 2, 1, 2, 3, 4])
    m.op("BATCH_MATMUL", [a, b], m.tensor([2, 2, 3, 2, 2, 4]))
    return Case(m, random_inputs(rng, m), lambda left, right: [left @ right])


@case(operator=["conv", "dense", "transpose_conv"])
def hybrid_as_litert(rng, operator):
    if operator == "conv":
        layer = conv_layer(rng, "hybrid", pair(rng, 3, 6), pair(rng, 1, 3), 8, 8, activation="NONE")
    elif operator == "dense":
        layer = dense_layer(rng, "hybrid", [3], between(rng, 16, 40), 12, activation="NONE")
    else:
        layer = transpose_conv_layer(rng, "hybrid", 8, activation="NONE")
    # Converters never write -128, and LiteRT's x86 kernels get it wrong.
    weights = layer.m.root.buffers[layer.w.raw.buffer]
    weights.data = np.maximum(weights.data.view(np.int8), -127).view(np.uint8)
    node = layer.m.raw.operators[0]
    if layer.b is None:  # LiteRT needs one.
        node.inputs = [index for index in node.inputs if index >= 0]
        node.inputs.append(layer.m.constant(np.zeros(layer.w.shape[0], np.float32)).index)
    return Case(layer.m, random_inputs(rng, layer.m), "litert", HYBRID)


@case(operator=["CONV_3D", "CONV_3D_TRANSPOSE"])
def volumes(rng, operator):
    m, transposed = Model(), operator == "CONV_3D_TRANSPOSE"
    batches, depth, channels = between(rng, 1, 2), between(rng, 1, 4), between(rng, 1, 4)
    padding = pick(rng, ["SAME", "VALID"])
    options, small, large, taps = {}, [], [], []
    for axis in "dhw":
        stride, dilation = between(rng, 1, 3), pick(rng, [1, 1, 2])
        options |= {f"stride_{axis}": stride, f"dilation_{axis}_factor": dilation}
        taps.append(between(rng, 1, 3))
        small.append(between(rng, 1, 3))
        span = (taps[-1] - 1) * dilation + 1
        large.append(transposed_size(rng, small[-1], span, stride, padding))
    x = m.input([batches, *(small if transposed else large), depth])
    shape = [batches, *(large if transposed else small), channels]
    w = random_weights(
        rng, m, taps + ([channels, depth] if transposed else [depth, channels]), "float32"
    )
    b = random_bias(rng, m, x, w, channels) if chance(rng) else None
    inputs = [shape, w, x, b] if transposed else [x, w, b]
    m.op(
        operator,
        inputs,
        m.tensor(shape),
        padding=padding,
        activation=random_activation(rng),
        **options,
    )
    return Case(m, random_inputs(rng, m), "litert")


def summing_hybrid_layer(rows):
    m = Model()
    w = m.constant([[1, 1], [2, 0]], "int8", Quant(0.5))
    m.op("FULLY_CONNECTED", [m.input([rows, 2]), w, None], m.tensor([rows, 2]))
    return m


def test_hybrid_rows_keep_their_own_precision():
    rows = np.float32([[3e20, 1e20], [3e-20, 1e-20], [0, 0]])
    (found,) = run_midge(summing_hybrid_layer(3), [rows[None]])
    np.testing.assert_allclose(found[0], [[2e20, 3e20], [2e-20, 3e-20], [0, 0]], rtol=1e-4)


def test_hybrid_rows_that_are_not_finite_give_nan():
    rows = np.float32([[np.inf, 1], [1, np.nan], [3, 1]])
    (found,) = run_midge(summing_hybrid_layer(3), [rows[None]])
    np.testing.assert_allclose(found[0], [[np.nan] * 2, [np.nan] * 2, [2, 3]], rtol=1e-4)


def upsampler(request=(1, 4, 4, 2), stored=(1, 4, 4, 2), weights=(2, 2, 2, 3), **options):
    m = Model()
    request = m.input([4], "int32") if request is None else list(request)
    inputs = [request, np.ones(weights, np.float32), m.input([1, 2, 2, 3])]
    m.op("TRANSPOSE_CONV", inputs, m.tensor(stored), **{"stride_h": 2, "stride_w": 2, **options})
    return m


def test_transpose_conv_with_the_longest_stride():
    m = upsampler(stride_h=2**31 - 1, stride_w=2**31 - 1)
    expected = np.zeros([1, 1, 4, 4, 2], np.float32)
    expected[0, 0, :2, :2] = 3
    assert_case(Case(m, [np.ones([1, 1, 2, 2, 3])], lambda _: [expected]))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"stored": [1, 3, 4, 2]}, ["TRANSPOSE_CONV", "3", "4"]),
        ({"request": [1, 4, 4]}, ["3 elements", "needs 4"]),
        ({"request": [1, 4, 4, 5]}, ["output shape", "size 5 on axis 3", "need 2"]),
        ({"request": [2, 4, 4, 2]}, ["output shape", "size 2 on axis 0", "need 1"]),
        ({"request": [1, -4, 4, 2]}, ["output shape", "size -4 on axis 1"]),
        ({"weights": [2, 2, 2, 7]}, ["size 7 on axis 3", "needs 3"]),
        ({"weights": [2, 2, 3]}, ["rank 3", "rank 4"]),
        ({"stride_w": 0}, ["stride of 0"]),
        ({"activation": "TANH"}, ["fused_activation_function"]),
    ],
)
def test_damaged_transpose_conv(damage, words):
    assert_refused(upsampler(**damage), *words)


def test_transpose_conv_with_a_run_time_shape_takes_the_stored_one():
    m = upsampler(request=None)
    assert_case(Case(m, [np.int32([[1, 4, 4, 2]]), np.arange(12).reshape(1, 1, 2, 2, 3)]))


@pytest.mark.parametrize(
    ("left", "right", "result", "words"),
    [
        ([2, 3], [4, 5], [2, 5], ["size 4 on axis 0", "needs 3"]),
        ([2, 2, 3], [7, 3, 5], [7, 2, 5], ["size 7 on batch axis 0", "left operand's 2"]),
        ([3], [3, 5], [5], ["rank 1", "rank 2"]),
        ([2, 3], [3, 5], [2, 4], ["BATCH_MATMUL", "4", "5"]),
    ],
)
def test_damaged_batch_matmul(left, right, result, words):
    m = Model()
    m.op("BATCH_MATMUL", [m.input(left), m.input(right)], m.tensor(result))
    assert_refused(m, *words)


def test_int16_batch_matmul_must_be_symmetric():
    m = Model()
    a = m.input([2, 2], "int16", Quant(0.01))
    m.op("BATCH_MATMUL", [a, m.input([2, 2], "int16", Quant(0.01, 7))], m.like(a))
    assert_refused(m, "zero point 7", "symmetric")


def test_int16_batch_matmul_takes_one_scale():
    m = Model()
    a = m.input([2, 2], "int16", Quant(0.01))
    m.op("BATCH_MATMUL", [a, m.input([2, 2], "int16", Quant([0.01, 0.02], 0, 1))], m.like(a))
    assert_refused(m, "scale for each channel", "per tensor")


def small_dense(form, bias_type=None, biases=3, output_type=None, output_scale=1.0):
    dtype, weight_type, usual_bias = TYPES[form]
    m, quant = Model(), Quant(1.0)
    inputs = [
        m.input([1, 2], dtype, quant),
        m.constant(np.ones([3, 2]), weight_type, quant),
        m.constant(np.ones(biases), bias_type or usual_bias, quant),
    ]
    y = m.tensor([1, 3], output_type or dtype, replace(quant, scale=output_scale))
    m.op("FULLY_CONNECTED", inputs, y)
    return m


@pytest.mark.parametrize("form", WIDE_FORMS)
def test_damaged_dense(form):
    assert_refused(small_dense(form, biases=2), "bias", "2 values", "3 output channels")
    assert_refused(small_dense(form, bias_type="int8"), "is int8", "needs")
    assert_refused(small_dense(form, output_type="int32"), "is int32", TYPES[form][0])


def test_int16_scale_beyond_the_wide_multiplier():
    assert_refused(small_dense("bias64", output_scale=2.0**-20), "shift of 21", "limit is 14")


@pytest.mark.parametrize(
    ("weights", "biases", "result", "words"),
    [
        ([1, 1, 1, 5, 2], 2, [1, 2, 2, 2, 2], ["size 5 on axis 3", "needs 3"]),
        ([1, 1, 1, 3, 2], 1, [1, 2, 2, 2, 2], ["bias", "1 values"]),
        ([1, 1, 1, 3, 2], 2, [1, 2, 2, 2, 7], ["CONV_3D", "7"]),
        ([1, 1, 3, 2], 2, [1, 2, 2, 2, 2], ["rank 4", "rank 5"]),
    ],
)
def test_damaged_conv_3d(weights, biases, result, words):
    m = Model()
    inputs = [m.input([1, 2, 2, 2, 3]), np.ones(weights, np.float32), np.ones(biases, np.float32)]
    m.op("CONV_3D", inputs, m.tensor(result), stride_d=1, stride_h=1, stride_w=1)
    assert_refused(m, *words)
