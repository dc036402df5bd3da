"""Operators that map each element of one input, or each row."""

import numpy as np
import pytest

from support import (
    Case,
    Model,
    Quant,
    assert_case,
    assert_refused,
    assert_run_fails,
    between,
    case,
    chance,
    covering_quant,
    pick,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
    run_midge,
)

# The output quantisation that the format prescribes.
PRESCRIBED = {
    ("LOGISTIC", "int8"): Quant(1 / 256, -128),
    ("LOGISTIC", "uint8"): Quant(1 / 256),
    ("LOGISTIC", "int16"): Quant(1 / 32768),
    ("TANH", "int8"): Quant(1 / 128),
    ("TANH", "uint8"): Quant(1 / 128, 128),
    ("TANH", "int16"): Quant(1 / 32768),
    ("SOFTMAX", "int8"): Quant(1 / 256, -128),
    ("SOFTMAX", "uint8"): Quant(1 / 256),
    ("SOFTMAX", "int16"): Quant(1 / 32768),
    ("LOG_SOFTMAX", "int8"): Quant(1 / 16, 127),
    ("LOG_SOFTMAX", "uint8"): Quant(1 / 16, 255),
}
NOT_IN_TFLM = ("GELU", "RELU_N1_TO_1", "RELU_0_TO_1")


def unary(name, shape, dtype="float32", quant=None, result=None, output_quant=None, **options):
    m = Model()
    x = m.input(shape, dtype, quant)
    m.op(name, [x], m.tensor(shape, result or dtype, output_quant), **options)
    return m


def options_for(rng, name):
    return {
        "LEAKY_RELU": {"alpha": rng.uniform(0.01, 2)},
        "GELU": {"approximate": chance(rng)},
        "SOFTMAX": {"beta": pick(rng, [1.0, rng.uniform(0.1, 3)])},
    }.get(name, {})


def bytes_in_turn(rng, dtype, count):
    """One step that holds every byte, if it has room for them."""
    return rng.permutation(np.arange(count) % 256).astype(np.uint8).view(dtype)[np.newaxis]


@case(
    name=[
        *("ABS", "NEG", "SQUARE", "CEIL", "FLOOR", "ROUND", "SIN", "COS", "EXP", "ELU"),
        *("HARD_SWISH", "LEAKY_RELU", "RELU", "RELU6", "LOGISTIC", "TANH", "LOG", "SQRT", "RSQRT"),
        *("SOFTMAX", "LOG_SOFTMAX", *NOT_IN_TFLM),
    ]
)
def floats(rng, name):
    m = unary(name, random_shape(rng, (1, 3), 9), **options_for(rng, name))
    (x,) = random_inputs(rng, m)
    x = x * pick(rng, [1e-4, 1, 4, 20])
    if name in ("LOG", "SQRT", "RSQRT"):
        x = np.abs(x)
    if name in ("CEIL", "FLOOR", "ROUND"):
        x = np.round(x * 4) / 4
    return Case(m, [x], oracle="litert" if name in NOT_IN_TFLM else "tflm")


@case(
    name=["ABS", "ELU", "HARD_SWISH", "LEAKY_RELU", "RELU", "RELU6", "LOGISTIC", "TANH"],
    path=["direct", "table"],
)
def every_int8(rng, name, path):
    count = between(rng, 256, 259) + (0 if path == "direct" else 200)
    quant = random_quant(rng, "int8", pick(rng, [(1, 30), (0.01, 3000)]))
    near = Quant(quant.scale * rng.uniform(0.2, 3), random_quant(rng, "int8").zero_point)
    output = PRESCRIBED.get((name, "int8"), near)
    m = unary(name, [count], "int8", quant, None, output, **options_for(rng, name))
    return Case(m, [bytes_in_turn(rng, "int8", count)])


@case(name=["LOGISTIC", "TANH"])
def many_scales(rng, name):
    """Reaches results near a tie, where the quick estimate must give way to exact arithmetic."""
    m = Model()
    codes = bytes_in_turn(rng, "int8", 256)
    for _ in range(6):
        x = m.input([256], "int8", random_quant(rng, "int8", (2, 20)))
        m.output(m.op(name, [x], m.tensor([256], "int8", PRESCRIBED[name, "int8"])))
    return Case(m, [codes] * 6)


@case
def hard_swish_with_extreme_scales(rng):
    quant = random_quant(rng, "int8", (1e-6, 1e5))
    output = Quant(quant.scale * 2 ** rng.uniform(-6.9, 7), between(rng, -128, 127))
    m = unary("HARD_SWISH", [256], "int8", quant, None, output)
    return Case(m, [bytes_in_turn(rng, "int8", 256)])


@case(
    name=["HARD_SWISH", "LEAKY_RELU", "RELU", "RELU6", "LOGISTIC", "TANH", "SOFTMAX", "LOG_SOFTMAX"]
)
def legacy_uint8(rng, name):
    quant = random_quant(rng, "uint8", (4, 16))
    output = PRESCRIBED.get((name, "uint8"), random_quant(rng, "uint8", (4, 16)))
    m = unary(
        name, [between(rng, 1, 40), 16], "uint8", quant, None, output, **options_for(rng, name)
    )
    return Case(m, random_inputs(rng, m), oracle="litert")


@case(name=["EXP", *NOT_IN_TFLM])
def int8_beyond_tflm(rng, name):
    quants = [random_quant(rng, "int8", (2, 10)) for _ in range(2)]
    m = unary(name, [256], "int8", quants[0], None, quants[1], **options_for(rng, name))
    return Case(m, [bytes_in_turn(rng, "int8", 256)], oracle="litert")


@case(name=["ABS", "LEAKY_RELU", "RELU", "RELU6", "LOGISTIC", "TANH"])
def int16(rng, name):
    # Near these two powers of two, TFLM takes the scale as the power itself.
    near_power = Quant(2.0 ** (between(rng, -12, -11) + rng.uniform(-0.002, 0.002)))
    quant = near_power if chance(rng, 0.4) else random_quant(rng, "int16")
    # Powers of two keep the ratios exact: TFLM 90b983c2 forms them in float, the wheel in double.
    output = PRESCRIBED.get((name, "int16"), Quant(2.0 ** between(rng, -15, -11)))
    options = {"alpha": 2.0 ** between(rng, -6, 1)} if name == "LEAKY_RELU" else {}
    return unary(name, [between(rng, 1, 300)], "int16", quant, None, output, **options)


@case(name=["ABS", "NEG"], dtype=["int32", "int64"])
def plain_integers(rng, name, dtype):
    m = unary(name, random_shape(rng), dtype)
    function = np.abs if name == "ABS" else np.negative
    return Case(m, random_inputs(rng, m), oracle=lambda x: [function(x)])


@case(dtype=["int8", "int16"])
def rsqrt(rng, dtype):
    # With an exact root, the wheel and TFLM 90b983c2 agree on the scale.
    quant = Quant(4.0 ** between(rng, -7, -1), random_quant(rng, dtype).zero_point)
    output = covering_quant(0, rng.uniform(0.05, 1) / quant.scale**0.5, dtype)
    m = unary("RSQRT", [between(rng, 1, 500)], dtype, quant, None, output)
    (x,) = random_inputs(rng, m)
    return Case(m, [np.maximum(x >> rng.integers(0, 3, x.shape), quant.zero_point)])


@case
def logical_not(rng):
    return unary("LOGICAL_NOT", random_shape(rng), "bool")


@case(result=["int8", "int16"], size=["short", "long", "tabulated"])
def softmax_int8(rng, result, size):
    depth = between(rng, 1, 32) if size == "short" else between(rng, 33, 300)
    rows = 1024 // depth + 1 if size == "tabulated" else between(rng, 1, 3)
    quant = random_quant(rng, "int8", pick(rng, [(1, 30), (0.05, 5000)]))
    output = Quant(1 / 65536, -32768) if result == "int16" else PRESCRIBED["SOFTMAX", "int8"]
    return unary(
        "SOFTMAX", [rows, depth], "int8", quant, result, output, **options_for(rng, "SOFTMAX")
    )


@case
def softmax_int16(rng):
    shape = [between(rng, 1, 40), between(rng, 1, pick(rng, [4, 60]))]
    quant, output = random_quant(rng, "int16"), PRESCRIBED["SOFTMAX", "int16"]
    return unary("SOFTMAX", shape, "int16", quant, None, output, **options_for(rng, "SOFTMAX"))


@case
def log_softmax_int8(rng):
    shape = [between(rng, 1, 20), between(rng, 1, pick(rng, [4, 100]))]
    quant = random_quant(rng, "int8", pick(rng, [(1, 30), (0.05, 9000)]))
    return unary("LOG_SOFTMAX", shape, "int8", quant, None, PRESCRIBED["LOG_SOFTMAX", "int8"])


def rounded(steps, zero_point, dtype):
    """Halves go away from zero."""
    steps = np.asarray(steps, np.float64)
    whole = np.trunc(steps + np.copysign(0.5, steps)) + zero_point
    return np.clip(whole, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


@case(dtype=["int8", "int16", "uint8"])
def quantize_float(rng, dtype):
    quant = random_quant(rng, dtype)
    count = between(rng, 1, 200)
    reach = 2 ** np.iinfo(dtype).bits
    # On, and a float or two either side of, whole and half steps.
    x = (rng.integers(-reach * 2, reach * 2, (2, count)) / 2 * quant.scale).astype(np.float32)
    x = np.where(x == 0, x, (x.view(np.int32) + rng.integers(-2, 3, x.shape, np.int32)).view("f4"))
    m = unary("QUANTIZE", [count], "float32", None, dtype, quant)
    if dtype != "uint8":
        return Case(m, [x])
    return Case(m, [x], lambda v: [rounded(v / np.float32(quant.scale), quant.zero_point, dtype)])


@case(
    types=[
        *("int8_int8", "int8_int16", "int8_int32", "int8_uint8", "uint8_int8"),
        *("int16_int8", "int16_int16", "int16_int32", "int32_int8", "int32_int16"),
    ]
)
def requantize(rng, types):
    dtype, result = types.split("_")
    quant, output = (random_quant(rng, each) or Quant(0.003, 5) for each in (dtype, result))
    if chance(rng, 0.4):
        output = Quant(quant.scale * 2.0 ** between(rng, -3, 3), output.zero_point)
    return unary("QUANTIZE", [between(rng, 1, 500)], dtype, quant, result, output)


@case(dtype=["int8", "uint8"])
def change_of_signedness(rng, dtype):
    zero = between(rng, 0, 255)
    quants = {"int8": Quant(0.1, zero - 128), "uint8": Quant(0.1, zero)}
    result = "uint8" if dtype == "int8" else "int8"
    return unary("QUANTIZE", [between(rng, 1, 30)], dtype, quants[dtype], result, quants[result])


@case(dtype=["int8", "uint8", "int16"])
def dequantize(rng, dtype):
    return unary("DEQUANTIZE", [between(rng, 1, 30)], dtype, random_quant(rng, dtype), "float32")


@case(dtype=["int8", "int4"])
def dequantize_weights(rng, dtype):
    m = Model()
    shape = random_shape(rng)
    axis = between(rng, 0, len(shape) - 1)
    scales = rng.uniform(0.01, 1, pick(rng, [1, shape[axis], shape[axis]])).astype(np.float32)
    values = random_values(rng, shape, dtype)
    weights = m.op(
        "DEQUANTIZE", [m.constant(values, dtype, Quant(scales, 0, axis))], m.tensor(shape)
    )
    m.op("ADD", [m.input(shape), weights], m.tensor(shape))
    real = values * scales.reshape([-1] + [1] * (len(shape) - 1 - axis))
    return Case(m, random_inputs(rng, m), oracle=lambda x: [x + real])


@case
def float16_weights(rng):
    m = Model()
    shape = random_shape(rng)
    values = random_values(rng, shape, "float16") * np.float16(pick(rng, [1e-5, 1, 1000]))
    weights = m.op("DEQUANTIZE", [m.constant(values, "float16")], m.tensor(shape))
    m.op("MUL", [m.input(shape), weights], m.tensor(shape))
    return Case(m, random_inputs(rng, m), oracle=lambda x: [x * values])


CASTABLE = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float32"]


@case(dtype=CASTABLE)
def cast(rng, dtype):
    m = Model()
    x = m.input(random_shape(rng, (1, 2)), dtype)
    m.output(*(m.op("CAST", [x], m.tensor(x.shape, result)) for result in CASTABLE))
    values = (rng.integers(-(2**62), 2**62, (2, *x.shape)) >> between(rng, 0, 61)).astype(dtype)
    if dtype in ("bool", "float32"):
        values = random_values(rng, values.shape, dtype)
        values = values if dtype == "bool" else values * 300

    def oracle(v):
        return [
            v.astype(t) if t in ("bool", "float32") else v.astype("i8").astype(t) for t in CASTABLE
        ]

    return Case(m, [values], oracle)


@pytest.mark.parametrize(("name", "log2_scale"), [("LOGISTIC", -11), ("TANH", -12), ("TANH", -9.3)])
def test_every_int16(name, log2_scale):
    m = unary(name, [65536], "int16", Quant(2.0**log2_scale), None, PRESCRIBED[name, "int16"])
    assert_case(Case(m, [np.arange(-32768, 32768)[np.newaxis]]))


def test_every_entry_of_the_int16_softmax_tables():
    """A pair's distance picks the exponential, and through the sum the reciprocal."""
    pairs = np.stack([np.full(65536, 32767), np.arange(-32768, 32768)], axis=1)
    output = PRESCRIBED["SOFTMAX", "int16"]
    m = unary("SOFTMAX", pairs.shape, "int16", Quant(10 / 65535), None, output, beta=1.0)
    assert_case(Case(m, [pairs[np.newaxis]]))


def test_every_int16_rsqrt():
    m = unary("RSQRT", [32768], "int16", Quant(4.0**-5), None, Quant(1e-3))
    assert_case(Case(m, [np.arange(32768)[np.newaxis]]))


def test_rsqrt_forms_its_scale_in_float():
    """As TFLM 90b983c2 does. In double, as in the wheel, this result is 416."""
    m = unary("RSQRT", [1], "int16", Quant(1e-3), None, Quant(1e-3))
    assert run_midge(m, [np.array([[5793]], np.int16)])[0].tolist() == [[415]]


@pytest.mark.parametrize("name", ["RELU", "ABS", "LEAKY_RELU"])
def test_the_ratio_of_scales_is_formed_in_float(name):
    """As TFLM 90b983c2 does. In double, as in the wheel, this result is 20033."""
    m = unary(name, [1], "int16", Quant(0.00015586456), None, Quant(4.6097663e-05))
    assert run_midge(m, [np.array([[5925]], np.int16)])[0].tolist() == [[20034]]


def test_every_float16():
    halves = np.arange(65536, dtype=np.uint16).view(np.float16)
    m = Model()
    m.op("DEQUANTIZE", [m.constant(halves, "float16")], m.tensor([65536]))
    np.testing.assert_array_equal(run_midge(m, [])[0][0], halves.astype(np.float32))


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("EXP", np.exp),
        ("TANH", np.tanh),
        ("LOGISTIC", lambda x: 1 / (1 + np.exp(-x))),
        ("ELU", lambda x: np.where(x < 0, np.expm1(x), x)),
        ("FLOOR", np.floor),
        ("CEIL", np.ceil),
        ("ROUND", np.rint),
    ],
)
def test_relative_error_over_all_magnitudes(name, function):
    magnitudes = np.concatenate([np.geomspace(1e-30, 1e30, 2000), np.arange(0, 110, 0.125)])
    x = np.concatenate([magnitudes, -magnitudes, [np.inf, -np.inf, np.nan]]).astype(np.float32)
    with np.errstate(all="ignore"):
        expected = function(x.astype(np.float64)).astype(np.float32)
    found = run_midge(unary(name, x.shape), [x[np.newaxis]])[0][0]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-38)


def test_quantize_saturates_and_takes_a_nan_for_zero():
    m = unary("QUANTIZE", [5], "float32", None, "int8", Quant(0.1, -3))
    x = np.array([[np.inf, -np.inf, 1e30, -1e30, np.nan]], np.float32)
    assert run_midge(m, [x])[0].tolist() == [[127, -128, 127, -128, -3]]


def test_cast_out_of_range_is_as_on_x86():
    x = np.array([[3e9, -3e9, np.nan, 1e30]], np.float32)
    assert run_midge(unary("CAST", [4], result="int32"), [x])[0].tolist() == [[-(2**31)] * 4]
    wide = [3_000_000_000, -3_000_000_000, -(2**63), -(2**63)]
    assert run_midge(unary("CAST", [4], result="int64"), [x])[0].tolist() == [wide]


def test_a_negative_slope_rounds_as_its_magnitude_does():
    m = unary("LEAKY_RELU", [4], "int8", Quant(1.0), None, Quant(1.0), alpha=-0.5)
    assert run_midge(m, [np.array([[-1, -3, -4, 5]], np.int8)])[0].tolist() == [[0, 1, 2, 5]]


@pytest.mark.parametrize(
    ("name", "result", "output", "expected"),
    [
        ("SOFTMAX", "int8", Quant(1 / 256, -128), -128),
        ("SOFTMAX", "int16", Quant(1 / 65536, -32768), -32768 + 4),
        ("LOG_SOFTMAX", "int8", Quant(1 / 16, 127), 127 - round(16 * np.log(16384))),
    ],
)
def test_a_row_whose_sum_overflows_in_tflm(name, result, output, expected):
    options = {"beta": 1.0} if name == "SOFTMAX" else {}
    m = unary(name, [16384], "int8", Quant(0.1), result, output, **options)
    assert set(run_midge(m, [np.zeros((1, 16384), np.int8)])[0].flat) == {expected}


@pytest.mark.parametrize("count", [3, 600])
def test_rsqrt_of_a_negative_stops_the_run(count):
    x = np.full((1, count), 9, np.int8)
    x[0, -1] = 4
    m = unary("RSQRT", [count], "int8", Quant(0.1, 5), None, Quant(0.1))
    assert_run_fails(m, [x], "RSQRT", "value 4", "from 5")


@pytest.mark.parametrize(
    ("name", "dtype", "output", "words"),
    [
        ("SOFTMAX", "int8", Quant(1 / 256, 3), ["zero point 3", "-128"]),
        ("SOFTMAX", "int8", Quant(0.5, -128), ["scale", "1/256"]),
        ("SOFTMAX", "int16", Quant(1 / 256), ["scale", "1/32768"]),
        ("LOG_SOFTMAX", "int8", Quant(1 / 16, -128), ["zero point -128", "127"]),
        ("LOGISTIC", "int8", Quant(1 / 256, 0), ["zero point 0", "-128"]),
        ("TANH", "int16", Quant(1 / 4096), ["scale", "1/32768"]),
        ("HARD_SWISH", "int8", Quant(1e-6), ["too far", "shift"]),
        ("RELU", "int8", None, ["scale", "missing"]),
    ],
)
def test_unfit_output_quantisation(name, dtype, output, words):
    assert_refused(unary(name, [4], dtype, Quant(0.1), None, output), "tensor 1", *words)


@pytest.mark.parametrize("beta", [-1.0, np.inf, np.nan])
def test_unfit_beta(beta):
    output = PRESCRIBED["SOFTMAX", "int8"]
    assert_refused(unary("SOFTMAX", [4], "int8", Quant(0.1), None, output, beta=beta), "beta")


def test_softmax_of_a_scalar():
    assert_refused(unary("SOFTMAX", [], beta=1.0), "rank 0")


@pytest.mark.parametrize("name", ["TANH", "SOFTMAX", "CAST"])
def test_an_output_of_another_shape(name):
    m = Model()
    m.op(name, [m.input([2, 7])], m.tensor([2, 3]))
    assert_refused(m, name, "7", "3")


def test_a_type_that_the_operator_lacks():
    assert_refused(unary("SIN", [4], "int32"), "SIN", "int32")


def test_too_few_scales_for_the_channels():
    m = Model()
    weights = m.constant(np.ones((3, 5)), "int8", Quant([0.1, 0.2], 0, 1))
    m.op("DEQUANTIZE", [weights], m.tensor([3, 5]))
    assert_refused(m, "2 quantisation scales", "5 channels")
