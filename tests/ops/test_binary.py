"""Element-wise operators of several inputs."""

import math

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
    broadcastable_shapes,
    case,
    chance,
    pick,
    random_activation,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
    run_midge,
)

FUSING = ("ADD", "SUB", "MUL", "DIV")
COMPARISONS = {
    "EQUAL": np.equal,
    "NOT_EQUAL": np.not_equal,
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
}


def binary(name, shapes, dtype="float32", quants=(None, None, None), result=None, **options):
    m = Model()
    inputs = [m.input(shapes[k], dtype, quants[k]) for k in range(2)]
    output = m.tensor(np.broadcast_shapes(*shapes[:2]), result or dtype, quants[2])
    m.op(name, inputs, output, **options)
    return m


def row_shapes(rng):
    """Rows on both sides of the unrolling and of the repeat buffer, in each way to broadcast."""
    rows, depth = between(rng, 2, 9), between(rng, 1, pick(rng, [8, 40, 150]))
    other = pick(rng, [[rows, depth], [depth], [rows, 1], []])
    shapes = [[between(rng, 1, 2), rows, depth], other]
    return shapes if chance(rng) else shapes[::-1]


def any_shapes(rng, rank=4):
    return row_shapes(rng) if chance(rng) else broadcastable_shapes(rng, (1, rank), 5)


def quants_for(rng, name, dtype):
    """Quantisation under which only some results saturate."""
    first, second, output = (random_quant(rng, dtype) for _ in range(3))
    if first is None:
        return None, None, None
    if chance(rng, 0.25):
        second = Quant(first.scale, second.zero_point)
    steps = 2 ** np.iinfo(dtype).bits
    larger = max(first.scale, second.scale)
    scale = {
        "MUL": first.scale * second.scale * steps / 3,
        "SQUARED_DIFFERENCE": larger * larger * steps / 2,
    }.get(name, larger)
    return first, second, Quant(scale * rng.uniform(0.4, 2), output.zero_point)


def fused(rng, name):
    return {"activation": random_activation(rng)} if name in FUSING else {}


def without_zeros(values, zero=0):
    return np.where(values == zero, zero + (1 if zero <= 0 else -1), values).astype(values.dtype)


def each_step(function):
    """An oracle that broadcasts within a step, and not across the leading axis of steps."""
    return lambda *inputs: [np.stack([function(*step) for step in zip(*inputs, strict=True)])]


@case(
    name=["ADD", "MUL", "SQUARED_DIFFERENCE", "MAXIMUM", "MINIMUM"],
    dtype=["int8", "int16", "float32"],
)
def arithmetic(rng, name, dtype):
    return binary(name, any_shapes(rng), dtype, quants_for(rng, name, dtype), **fused(rng, name))


@case(name=["ADD", "MUL"], dtype=["int8", "int16"])
def rows(rng, name, dtype):
    return binary(name, row_shapes(rng), dtype, quants_for(rng, name, dtype), **fused(rng, name))


def scaled(values, real):
    """TFLM's product with a real number below 1, rounded twice."""
    fraction, exponent = math.frexp(real)
    product = (values * math.floor(fraction * 2**31 + 0.5) + 2**30) >> 31
    return np.sign(product) * ((np.abs(product) + (1 << -exponent) // 2) >> -exponent)


@case(dtype=["int8", "int16"], inputs=["random", "every_pair"])
def quantized_sub(rng, dtype, inputs):
    """TFLM 90b983c2, which Midge follows, divides SUB's scales in float; the wheel, in double."""
    quants = quants_for(rng, "SUB", dtype)
    m = binary("SUB", any_shapes(rng) if inputs == "random" else [[256, 1], [256]], dtype, quants)
    first, second, output = (np.float32(quant.scale) for quant in quants)
    common = 2 * max(first, second)
    unit = 2**20 if dtype == "int8" else 2**15

    def subtract(a, b):
        a = scaled((a.astype(np.int64) - quants[0].zero_point) * unit, first / common)
        b = scaled((b.astype(np.int64) - quants[1].zero_point) * unit, second / common)
        steps = scaled(a - b, common / (unit * output)) + quants[2].zero_point
        return np.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)

    every = [np.arange(-128, 128)[np.newaxis]] * 2
    return Case(m, random_inputs(rng, m) if inputs == "random" else every, each_step(subtract))


@case
def float_sub(rng):
    return binary("SUB", any_shapes(rng), **fused(rng, "SUB"))


@case(name=["ADD", "MUL"])
def every_pair_of_int8(rng, name):
    """The last bit of a multiplier, or a tie rounded the wrong way, shows in very few pairs."""
    m = binary(name, [[256, 1], [256]], "int8", quants_for(rng, name, "int8"))
    values = np.arange(-128, 128)[np.newaxis]
    return Case(m, [values, values])


@case(name=["ADD", "SUB", "MUL"], dtype=["int8", "int16"])
def powers_of_two(rng, name, dtype):
    """These scales make ties common, and reach ratios that the tuned kernels leave alone."""
    quants = [
        Quant(2.0 ** between(rng, -9, -4), random_quant(rng, dtype).zero_point) for _ in range(3)
    ]
    if name == "MUL":
        shift = between(rng, -1 if dtype == "int8" else 8, 14)
        quants[2] = Quant(quants[0].scale * quants[1].scale * 2.0**shift, quants[2].zero_point)
    return binary(name, row_shapes(rng), dtype, quants, **fused(rng, name))


@case
def six_axes(rng):
    full = [between(rng, 2, 3) for _ in range(6)]
    shapes = [[size if (axis + k) % 2 else 1 for axis, size in enumerate(full)] for k in range(2)]
    m = binary("SUB", shapes)
    return Case(m, random_inputs(rng, m), oracle=each_step(np.subtract))


@case(name=["ADD", "SUB", "MUL", "MAXIMUM", "MINIMUM"])
def legacy_uint8(rng, name):
    quants = quants_for(rng, name, "uint8")
    shapes = [[2, 3, between(rng, 1, 9)], [3, 1]]
    m = binary(name, shapes, "uint8", quants[:1] * 3 if name.endswith("IMUM") else quants)
    return Case(m, random_inputs(rng, m), oracle="litert")


def truncating_divide(a, b):
    return np.sign(a) * np.sign(b) * (np.abs(a) // np.abs(b))


INTEGER_ORACLES = {
    "ADD": np.add,
    "SUB": np.subtract,
    "MUL": np.multiply,
    "DIV": truncating_divide,
    "FLOOR_DIV": np.floor_divide,
    "FLOOR_MOD": np.mod,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "POW": np.power,
}


@case(name=list(INTEGER_ORACLES), dtype=["int32", "int64"])
def integers(rng, name, dtype):
    m = binary(name, broadcastable_shapes(rng, (1, 3), 5), dtype)
    a, b = random_inputs(rng, m)
    a = a * (np.iinfo(dtype).max // 1000)  # Large enough that sums and products wrap.
    b = np.abs(b) % 9 if name == "POW" else without_zeros(b)
    return Case(m, [a, b], oracle=each_step(INTEGER_ORACLES[name]))


@case(name=["ADD", "SUB", "MUL", "DIV", "SQUARED_DIFFERENCE"])
def int32_as_in_tflm(rng, name):
    m = binary(name, any_shapes(rng), "int32", **fused(rng, name))
    a, b = random_inputs(rng, m)
    return Case(m, [a, without_zeros(b)])


@case(name=["DIV", "FLOOR_DIV", "FLOOR_MOD"])
def float_division(rng, name):
    m = binary(name, any_shapes(rng), **fused(rng, name))
    # In tenths, many quotients lie within a rounding of a whole number.
    a, b = (np.round(values, 1) for values in random_inputs(rng, m))
    return Case(m, [a * 8, without_zeros(b)])


@case(dtype=["int8", "uint8"])
def quantized_division(rng, dtype):
    first, second, output = (random_quant(rng, dtype) for _ in range(3))
    output = Quant(first.scale / second.scale / rng.uniform(4, 200), output.zero_point)
    m = binary("DIV", any_shapes(rng), dtype, [first, second, output], **fused(rng, "DIV"))
    a, b = random_inputs(rng, m)
    # TFLM shifts by more than 31 for a dividend near 0, which is undefined.
    near_zero = np.abs(a.astype(int) - first.zero_point) < 33
    a = np.where(near_zero, a ^ np.array(64, a.dtype) ^ np.array(128).astype(a.dtype), a)
    inputs = [a, without_zeros(b, second.zero_point)]
    return Case(m, inputs, oracle="tflm" if dtype == "int8" else "litert")


@case
def power(rng):
    m = binary("POW", any_shapes(rng))
    base, exponent = random_inputs(rng, m)
    return Case(m, [np.abs(base) + 0.1, exponent], oracle=each_step(np.power))


@case(dtype=["int8", "int16", "float32", "uint8"])
def prelu(rng, dtype):
    m = Model()
    shape = random_shape(rng, 4)
    alpha_type = "int8" if dtype == "int16" else dtype
    alpha_shape = [pick(rng, [1, size]) for size in shape[1:]]
    x = m.input(shape, dtype, random_quant(rng, dtype, (4, 8)))
    alpha = m.constant(
        random_values(rng, alpha_shape, alpha_type),
        alpha_type,
        random_quant(rng, alpha_type, (0.2, 2)),
    )
    m.op("PRELU", [x, alpha], m.tensor(shape, dtype, random_quant(rng, dtype, (4, 8))))
    return Case(m, random_inputs(rng, m), oracle="litert" if dtype == "uint8" else "tflm")


@case(name=list(COMPARISONS), dtype=["int8", "float32", "int32", "int64"])
def compare(rng, name, dtype):
    m = binary(name, any_shapes(rng), dtype, (*quants_for(rng, name, dtype)[:2], None), "bool")
    inputs = random_inputs(rng, m)
    if dtype != "int8":
        choices = [-2, 0, 1, {"float32": np.nan, "int32": 2**30, "int64": 2**32}[dtype]]
        inputs = [rng.choice(choices, values.shape) for values in inputs]
    return Case(m, inputs)


@case(dtype=["int8", "uint8", "int16"])
def compare_where_tflm_refuses(rng, dtype):
    name = pick(rng, list(COMPARISONS))
    m = binary(name, any_shapes(rng), dtype, [Quant(4.0), Quant(2.0), None], "bool")
    oracle = each_step(lambda a, b: COMPARISONS[name](4.0 * a, 2.0 * b))
    return Case(m, random_inputs(rng, m), oracle=oracle)


@case(name=["LOGICAL_AND", "LOGICAL_OR", "EQUAL", "NOT_EQUAL"])
def logical(rng, name):
    return binary(name, any_shapes(rng), "bool")


@case(dtype=["int8", "int16", "float32", "int64"])
def select_v2(rng, dtype):
    m = Model()
    full = random_shape(rng, (1, 5), 4)
    shapes = [[pick(rng, [1, n, n]) for n in full[between(rng, 0, 1) :]] for _ in range(3)]
    quant = random_quant(rng, dtype)
    inputs = [m.input(shapes[0], "bool"), *(m.input(s, dtype, quant) for s in shapes[1:])]
    m.op("SELECT_V2", inputs, m.tensor(np.broadcast_shapes(*shapes), dtype, quant))
    return Case(m, random_inputs(rng, m), oracle=each_step(np.where))


@case(condition=["whole", "first_axis", "scalar"])
def select(rng, condition):
    m = Model()
    shape = random_shape(rng, (2, 4))
    chooser = m.input({"whole": shape, "first_axis": shape[:1], "scalar": []}[condition], "bool")
    m.op("SELECT", [chooser, m.input(shape), m.input(shape)], m.tensor(shape))
    return Case(m, random_inputs(rng, m), oracle="litert")


@case(dtype=["int8", "float32", "int32"], inputs=["few", "many"])
def add_n(rng, dtype, inputs):
    m = Model()
    count = between(rng, 2, 5) if inputs == "few" else pick(rng, [24, 25, 48, 50])
    shape = random_shape(rng)
    quant = output = None
    if dtype == "int8":
        quant = Quant(rng.uniform(0.01, 0.1), between(rng, -20, 20))
        output = Quant(quant.scale * count**0.5 * rng.uniform(1, 2), between(rng, -20, 20))
    sources = [m.input(shape, dtype, quant) for _ in range(min(count, 5))]
    addends = sources + [pick(rng, sources) for _ in range(count - len(sources))]
    m.op("ADD_N", addends, m.tensor(shape, dtype, output))
    return Case(m, random_inputs(rng, m), oracle="litert" if dtype == "int32" else "tflm")


@case(name=["ADD", "MUL"])
def one_tensor_twice(rng, name):
    m = Model()
    quant, _, output = quants_for(rng, name, "int8")
    x = m.input(random_shape(rng), "int8", quant)
    m.op(name, [x, x], m.tensor(x.shape, "int8", output))
    return m


@pytest.mark.parametrize("name", FUSING)
def test_infinities_become_finite_and_nans_stay(name):
    a = np.array([[np.inf, -np.inf, np.nan, 3e38, 1, np.inf, -np.inf]], np.float32)
    b = np.array([[1, 1, 1, 3e38, 0, 2, 2]], np.float32)
    expected = Case(binary(name, [[7], [7]]), [a, b]).expected
    assert not np.isinf(expected[0]).any()
    np.testing.assert_array_equal(run_midge(binary(name, [[7], [7]]), [a, b])[0], expected[0])


def test_a_quantized_zero_over_anything_is_zero():
    m = binary("DIV", [[1], [4]], "int8", [Quant(0.1, 3), Quant(0.1), Quant(0.5, -7)])
    assert_case(Case(m, [[[3]], [[1, -1, 100, -128]]], lambda a, b: [np.full_like(b, -7)]))


def test_the_least_integer_over_minus_one_wraps():
    least = np.iinfo(np.int32).min
    assert_case(Case(binary("DIV", [[1], [1]], "int32"), [[[least]], [[-1]]], lambda a, b: [a]))


def test_an_empty_operand_gives_an_empty_result():
    m = binary("ADD", [[0, 3], [3]])
    inputs = [np.zeros((1, 0, 3), np.float32), np.ones((1, 3), np.float32)]
    assert run_midge(m, inputs)[0].shape == (1, 0, 3)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("DIV", "int32"), ("DIV", "int8"), ("FLOOR_MOD", "int64"), ("FLOOR_DIV", "float32")],
)
def test_division_by_zero_stops_the_run(name, dtype):
    m = binary(name, [[2], [2]], dtype, [Quant(0.5) if dtype == "int8" else None] * 3)
    inputs = [np.array([[4, 4]], dtype), np.array([[2, 0]], dtype)]
    assert_run_fails(m, inputs, "division by zero")


def test_a_negative_integer_exponent_stops_the_run():
    inputs = [np.array([[2]], np.int32), np.array([[-3]], np.int32)]
    assert_run_fails(binary("POW", [[1], [1]], "int32"), inputs, "-3", "from 0")


def test_shapes_that_do_not_broadcast():
    m = Model()
    m.op("MUL", [m.input([2, 5]), m.input([3])], m.tensor([2, 5]))
    assert_refused(m, "broadcast", "size 3", "5")


def test_an_output_smaller_than_the_broadcast():
    m = Model()
    m.op("LESS", [m.input([7, 1]), m.input([3])], m.tensor([1, 3], "bool"))
    assert_refused(m, "LESS", "7")


@pytest.mark.parametrize("name", ["ADD", "MAXIMUM", "ADD_N"])
def test_inputs_of_two_types(name):
    m = Model()
    m.op(name, [m.input([4]), m.input([4], "int8", Quant(0.5))], m.tensor([4]))
    assert_refused(m, "int8", "float32")


@pytest.mark.parametrize("missing", range(3))
def test_an_operand_with_no_scale(missing):
    quants = [None if k == missing else Quant(0.5) for k in range(3)]
    assert_refused(binary("ADD", [[4], [4]], "int8", quants), f"tensor {missing}", "scale")


def test_an_activation_that_cannot_fuse():
    assert_refused(binary("ADD", [[4], [4]], activation="TANH"), "fused_activation_function", "4")


def test_a_condition_that_is_not_bool():
    m = Model()
    m.op("SELECT_V2", [m.input([4], "int32"), m.input([4]), m.input([4])], m.tensor([4]))
    assert_refused(m, "int32", "bool")


def test_addends_of_two_scales():
    m = Model()
    addends = [m.input([4], "int8", Quant(scale)) for scale in (0.5, 0.25)]
    m.op("ADD_N", addends, m.like(addends[0]))
    assert_refused(m, "tensor 1", "scale", "chain of ADD")


def test_addends_of_two_shapes():
    m = Model()
    m.op("ADD_N", [m.input([4]), m.input([4]), m.input([3])], m.tensor([4]))
    assert_refused(m, "tensor 2", "3", "4")
