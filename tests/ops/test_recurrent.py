"""UNIDIRECTIONAL_SEQUENCE_LSTM, SVDF and CIRCULAR_BUFFER."""

import copy
import math

import numpy as np
import pytest

from support import (
    Case,
    Model,
    Quant,
    assert_refused,
    between,
    case,
    chance,
    pick,
    random_inputs,
    random_quant,
    random_values,
    run_midge,
    run_tflm,
)

LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"


def scaled_weights(rng, m, shape, dtype, gain):
    """Rows that turn values of size 1 into sums of about `gain`."""
    typical = gain / math.sqrt(shape[1])
    values = random_values(rng, shape, dtype)
    if dtype == "float32":
        return m.constant(values * typical, dtype)
    return m.constant(values, dtype, Quant(typical * 1.7 / np.iinfo(dtype).max))


def lstm_inputs(rng, m, dtype, shape, cells, *, batches, weight_type=None, cell_scale=2**-12):
    weight_type = weight_type or ("float32" if dtype == "float32" else "int8")
    x = m.input(shape, dtype, random_quant(rng, dtype, (1, 6)))
    gain = 1 if dtype == "float32" else pick(rng, [0.5, 1, 2, 12])
    matrices = [
        scaled_weights(rng, m, [cells, depth], weight_type, gain * rng.uniform(0.5, 1.5))
        for depth in [shape[2]] * 4 + [cells] * 4
    ]
    if dtype == "float32":
        biases = [random_values(rng, [cells], dtype) for _ in range(4)]
        states = [m.tensor([batches, cells], variable=True) for _ in range(2)]
    else:
        scales = [x.quant.scale * matrix.quant.scale for matrix in matrices[:4]]
        bias_type = "int32" if dtype == "int8" else "int64"
        biases = [m.constant(rng.normal(size=cells) / s, bias_type, Quant(s)) for s in scales]
        states = [
            m.tensor([batches, cells], dtype, random_quant(rng, dtype, (0.8, 2.5)), variable=True),
            m.tensor([batches, cells], "int16", Quant(cell_scale), variable=True),
        ]
    return [x, *matrices, None, None, None, *biases, None, None, *states, None, None, None, None]


def add_lstm(m, inputs, **options):
    x, hidden = inputs[0], inputs[18]
    y = m.like(hidden, [*x.shape[:2], hidden.shape[1]])
    m.op(LSTM, inputs, y, **{"activation": "TANH", **options})
    return m


def random_lstm(rng, dtype, depth, cells, **more):
    m = Model()
    batches, steps, time_major = between(rng, 1, 3), between(rng, 1, 4), chance(rng)
    shape = [steps, batches, depth] if time_major else [batches, steps, depth]
    scale = 2.0 ** between(rng, -15, -9) * pick(rng, [1, 1, 0.72, 1.4])
    inputs = lstm_inputs(rng, m, dtype, shape, cells, batches=batches, cell_scale=scale, **more)
    return add_lstm(m, inputs, time_major=time_major, cell_clip=pick(rng, [0.0, 0.3, 10.0]))


@case(dtype=["int8", "int16", "float32"])
def lstm(rng, dtype):
    m = random_lstm(rng, dtype, between(rng, 5, 40), between(rng, 5, 23))
    return Case(m, random_inputs(rng, m, steps=3))


@case(dtype=["int8", "int16", "float32"])
def lstm_tiny(rng, dtype):
    m = random_lstm(rng, dtype, between(rng, 1, 6), between(rng, 1, 6))
    return Case(m, random_inputs(rng, m, steps=3))


@case(dtype=["int8", "int16"], depths=["one_or_two", "three_or_four"])
def lstm_of_few_inputs(rng, dtype, depths):
    depth = between(rng, 1, 2) + (2 if depths == "three_or_four" else 0)
    m = random_lstm(rng, dtype, depth, between(rng, 5, 12))
    return Case(m, random_inputs(rng, m, steps=3))


@case
def lstm_hybrid(rng):
    """It equals the float LSTM of the weights' real values."""
    m = random_lstm(rng, "float32", between(rng, 8, 30), between(rng, 8, 16), weight_type="int8")
    real = copy.deepcopy(m)
    for tensor in real.raw.tensors:
        if tensor.quantization:
            levels = real.root.buffers[tensor.buffer].data.view(np.int8)
            tensor.buffer = real.buffer((levels * tensor.quantization.scale).tobytes())
            tensor.type, tensor.quantization = real.inputs[0].raw.type, None
    return Case(m, random_inputs(rng, m, steps=3), oracle=lambda *x: run_tflm(real, x))


@case
def lstm_int16_deep(rng):
    """Sums of the largest products, on both sides of what 32 bits hold."""
    m = Model()
    depth = pick(rng, [511, 512, 513, 900])
    inputs = lstm_inputs(rng, m, "int16", [1, 2, depth], 5, batches=1)
    if chance(rng, 0.7):
        quant = Quant(inputs[1].quant.scale / 100)
        inputs[1] = m.constant(np.full([5, depth], -128), "int8", quant)
    add_lstm(m, inputs)
    return Case(m, [np.full([2, 1, 2, depth], -32768)])


@case(dtype=["int8", "int16"])
def lstm_with_weights_as_input(rng, dtype):
    m = Model()
    inputs = lstm_inputs(rng, m, dtype, [1, 3, 9], 6, batches=1)
    slot = between(rng, 1, 8)
    inputs[slot] = m.input(inputs[slot].shape, "int8", inputs[slot].quant)
    return add_lstm(m, inputs)


def plain_lstm(dtype="int8"):
    m = Model()
    return m, lstm_inputs(np.random.default_rng(0), m, dtype, [2, 3, 5], 7, batches=2)


@pytest.mark.parametrize("slot", [9, 16, 20])
def test_lstm_variants_are_refused(slot):
    m, inputs = plain_lstm("float32")
    inputs[slot] = np.zeros(7, np.float32)
    assert_refused(add_lstm(m, inputs), f"input {slot}", "plain LSTM")


@pytest.mark.parametrize("slot", [1, 5, 13, 19])
def test_lstm_needs_every_gate_and_state(slot):
    m, inputs = plain_lstm()
    inputs[slot] = None
    assert_refused(add_lstm(m, inputs), f"input {slot} is absent")


@pytest.mark.parametrize(
    ("slot", "shape", "dtype", "variable", "words"),
    [
        (3, [7, 4], "int8", False, ["size 4 on axis 1", "needs 5"]),
        (7, [6, 7], "int8", False, ["size 6 on axis 0", "needs 7"]),
        (14, [6], "int32", False, ["6 elements", "needs 7"]),
        (14, [7], "int64", False, ["int64", "int32"]),
        (18, [1, 7], "int8", True, ["size 1 on axis 0", "needs 2"]),
        (19, [2, 7], "int8", True, ["int8", "int16"]),
        (19, [2, 7], "int16", False, ["variable"]),
    ],
)
def test_lstm_tensors_must_agree(slot, shape, dtype, variable, words):
    m, inputs = plain_lstm()
    inputs[slot] = (
        m.tensor(shape, dtype, Quant(0.01), variable=True)
        if variable
        else m.constant(np.zeros(shape), dtype, Quant(0.01))
    )
    m.op(LSTM, inputs, m.like(inputs[0], [2, 3, 7]), activation="TANH")
    assert_refused(m, *words)


@pytest.mark.parametrize(
    ("dtype", "slot", "quant", "words"),
    [
        ("int8", 2, Quant([0.1] * 7), ["7 quantisation scales", "per tensor"]),
        ("int8", 2, Quant(0.1, 3), ["zero point 3"]),
        ("int8", 19, Quant(8.0), ["cell state", "2^3"]),
        ("int16", 2, Quant(1e9), ["shift", "limit is 14"]),
    ],
)
def test_lstm_quantisation_is_checked(dtype, slot, quant, words):
    m, inputs = plain_lstm(dtype)
    inputs[slot].raw.quantization = quant.to_schema()
    assert_refused(add_lstm(m, inputs), *words)


def test_lstm_activation_must_be_tanh():
    assert_refused(add_lstm(*plain_lstm(), activation="RELU"), "is 1", "TANH")


def svdf_inputs(rng, m, state_type, batches, depth, filters, memory, units):
    if state_type == "float32":
        shapes = [filters, depth], [filters, memory], [units]
        return [
            m.input([batches, depth]),
            *(m.constant(random_values(rng, shape, "float32") / 2) for shape in shapes),
            m.tensor([batches, filters * memory], variable=True),
        ]
    x = m.input([batches, depth], "int8", random_quant(rng, "int8", (2, 4)))
    state_quant = random_quant(rng, state_type, (3, 12))
    if state_type == "int16" and chance(rng, 0.15):
        state_quant = Quant(state_quant.scale, between(rng, -300, 300))
    time_weights = scaled_weights(rng, m, [filters, memory], state_type, 1)
    scale = np.float32(state_quant.scale) * np.float32(time_weights.quant.scale)
    return [
        x,
        scaled_weights(rng, m, [filters, depth], "int8", 1),
        time_weights,
        m.constant(rng.uniform(-0.3, 0.3, units) / scale, "int32", Quant(scale)),
        m.tensor([batches, filters * memory], state_type, state_quant, variable=True),
    ]


@case(state=["int16", "int8", "float32"], size=["tiny", "wide"])
def svdf(rng, state, size):
    m = Model()
    depth = between(rng, 1, 6) if size == "tiny" else between(rng, 5, 40)
    units = between(rng, 1, 3) if size == "tiny" else between(rng, 3, 9)
    batches, rank, memory = between(rng, 1, 3), between(rng, 1, 3), between(rng, 1, 13)
    inputs = svdf_inputs(rng, m, state, batches, depth, units * rank, memory, units)
    x = inputs[0]
    y = m.tensor([batches, units], x.dtype, random_quant(rng, x.dtype, (4, 10)))
    activation = pick(rng, ["NONE", "RELU", "RELU6", "RELU_N1_TO_1", "TANH", "SIGN_BIT"])
    m.op("SVDF", inputs, y, rank=rank, activation=activation)
    return Case(m, random_inputs(rng, m, steps=memory + 2))


def small_svdf(state, rank=2, **changes):
    m = Model()
    inputs = svdf_inputs(np.random.default_rng(0), m, state, 1, 7, 6, 4, 3)
    for name, make in changes.items():
        inputs[["x", "feature", "time", "bias", "state_tensor"].index(name)] = make(m, inputs)
    m.op("SVDF", inputs, m.like(inputs[0], [1, 3]), rank=rank)
    return m


@pytest.mark.parametrize("state", ["int16", "float32"])
def test_svdf_without_a_bias_has_a_bias_of_zero(state):
    absent = small_svdf(state, bias=lambda m, inputs: None)
    zero = small_svdf(state, bias=lambda m, inputs: m.constant([0] * 3, inputs[3].dtype))
    inputs = random_inputs(np.random.default_rng(1), zero, steps=5)
    expected = run_midge(zero, inputs)[0]
    assert np.ptp(expected.astype(float)) > 0
    np.testing.assert_array_equal(run_midge(absent, inputs)[0], expected)


@pytest.mark.parametrize("rank", [0, -1, 4])
def test_svdf_rank_must_divide_the_filters(rank):
    assert_refused(small_svdf("int16", rank), f"rank is {rank}", "6 filters")


@pytest.mark.parametrize(
    ("shape", "dtype", "variable", "words"),
    [
        ([1, 20], "int16", True, ["size 20", "needs 24"]),
        ([1, 24], "int8", True, ["int8", "int16"]),
        ([1, 24], "int16", False, ["variable"]),
    ],
)
def test_svdf_state_is_checked(shape, dtype, variable, words):
    def state(m, inputs):
        if variable:
            return m.tensor(shape, dtype, Quant(0.01), variable=True)
        return m.input(shape, dtype, Quant(0.01))

    assert_refused(small_svdf("int16", state_tensor=state), *words)


def test_svdf_needs_its_state():
    assert_refused(small_svdf("float32", state_tensor=lambda m, inputs: None), "input 4", "absent")


def ring(shape, slots, options, quant=Quant(0.1), variable=True):  # noqa: B008
    m = Model()
    x = m.input(shape, "int8", quant)
    y = m.tensor([1, slots, *shape[2:]], "int8", quant, variable=variable)
    return m, m.custom("CIRCULAR_BUFFER", [x], y, options)


@case
def circular_buffer(rng):
    slots = between(rng, 1, 6)
    shape = [1, 1, between(rng, 1, 3), between(rng, 1, 9)]
    m, _ = ring(shape, slots, {"cycles_max": 1}, random_quant(rng, "int8"))
    return Case(m, random_inputs(rng, m, steps=slots + 2))


@pytest.mark.parametrize(
    ("options", "slots", "period"), [({"cycles_max": 3}, 2, 3), (None, 2, 2), (None, 5, 1)]
)
@pytest.mark.parametrize("variable", [True, False])
def test_circular_buffer_lets_the_rest_run_once_a_period(options, slots, period, variable):
    m, first = ring([1, 1, 1, 1], slots, options, variable=variable)
    second = m.tensor([1, 6, 1, slots], "int8", first.quant, variable=True)
    row = m.op("RESHAPE", [first, [1, 1, 1, slots]], m.like(first, [1, 1, 1, slots]))
    m.custom("CIRCULAR_BUFFER", [row], second, {"cycles_max": 1})
    (found,) = run_midge(m, [np.arange(1, 7, dtype=np.int8).reshape(6, 1, 1, 1, 1)])
    newest = found[-1, 0, :, 0, -1]
    assert newest[newest != 0].tolist() == list(range(period, 7, period))


def test_circular_buffer_takes_one_slot_at_a_time():
    assert_refused(ring([1, 2, 1, 3], 4, None)[0], "size 2 on axis 1", "needs 1")


def test_circular_buffer_slots_must_match_the_input():
    m, y = ring([1, 1, 2, 3], 4, None)
    y.raw.shape = [1, 4, 2, 2]
    assert_refused(m, "size 2 on axis 3", "needs 3")


def test_circular_buffer_options_must_be_numbers():
    assert_refused(ring([1, 1, 1, 3], 4, {"cycles_max": "two"})[0], "cycles_max", "FlexBuffer")
