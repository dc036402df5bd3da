"""The signal operators."""

import numpy as np
import pytest

from support import (
    Case,
    Model,
    Tolerance,
    assert_refused,
    assert_run_fails,
    between,
    case,
    chance,
    pick,
    random_inputs,
    random_shape,
    random_values,
    run_midge,
)

# TFLM finds an option by its place among the sorted keys, so "T" must be there too.
TYPE_CODES = {"float32": 0, "int32": 2, "int16": 7}


def node(name, inputs, outputs, options=None):
    """A model of one operator. A (shape, dtype) pair is a graph input or output."""
    m = Model()
    operands = [m.input(*given) if isinstance(given, tuple) else given for given in inputs]
    m.custom(f"Signal{name}", operands, [m.tensor(*given) for given in outputs], options)
    return m


def any_magnitude(rng, shape, dtype):
    """Integers of every bit length, with each length's ends favoured."""
    limits = np.iinfo(dtype)
    values = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values[rng.random(shape) < 0.1] = limits.max
    values >>= rng.integers(0, limits.bits, shape, dtype)
    return values + (rng.random(shape) < 0.3).astype(dtype)


def fft_case(rng, name, dtype, length, row, result_row):
    rows = random_shape(rng, (0, 2), 2)
    options = {"T": TYPE_CODES[dtype], "fft_length": length}
    m = node(name, [([*rows, row], dtype)], [([*rows, result_row], dtype)], options)
    if dtype == "int32":
        return Case(m, [rng.integers(-(2**31), 2**31, [2, *rows, row]) >> between(rng, 0, 8)])
    return Case(m, random_inputs(rng, m), tolerance=Tolerance(floats=0))


FFT_LENGTHS = {
    "binary": [4, 8, 16, 32, 64, 128, 256, 512],
    "mixed": [6, 10, 12, 18, 24, 30, 48, 50, 60, 90, 120, 160, 400, 480],
}


@case(dtype=list(TYPE_CODES), factors=list(FFT_LENGTHS))
def rfft(rng, dtype, factors):
    length = pick(rng, FFT_LENGTHS[factors])
    row = length if chance(rng) else between(rng, length // 2, length)
    return fft_case(rng, "Rfft", dtype, length, row, length + 2)


@case(dtype=list(TYPE_CODES), factors=list(FFT_LENGTHS))
def irfft(rng, dtype, factors):
    length = pick(rng, FFT_LENGTHS[factors])
    return fft_case(rng, "Irfft", dtype, length, length + 2, length)


@pytest.mark.parametrize("length", [2, 65536])
def test_the_shortest_and_longest_fft(length):
    m = node("Rfft", [([length], "float32")], [([length + 2], "float32")], {"fft_length": length})
    (x,) = random_inputs(np.random.default_rng(0), m, steps=1)
    expected = np.fft.rfft(x.astype(float)).view(float)
    np.testing.assert_allclose(run_midge(m, [x])[0], expected, atol=1e-5 * length**0.5)


@case
def window(rng):
    shape = [*random_shape(rng, (0, 2), 3), between(rng, 1, 40)]
    weights = random_values(rng, shape[-1:], "int16")
    options = {"shift": pick(rng, [0, 11, 12, 14, 15, 31])}
    return node("Window", [(shape, "int16"), weights], [(shape, "int16")], options)


@case
def fft_auto_scale(rng):
    vector = ([between(rng, 1, 20)], "int16")
    m = node("FftAutoScale", [vector], [vector, ([], "int32")])
    values = random_inputs(rng, m, steps=20)[0] >> np.arange(20).clip(0, 15)[:, None]
    values[16] = 0
    values[17:, rng.integers(0, values.shape[1])] = -32768
    return Case(m, [values])


@case
def energy(rng):
    bins = between(rng, 1, 30)
    options = {"start_index": 0, "end_index": bins}
    return node(
        "Energy", [([2 * bins + pick(rng, [0, 0, 6])], "int16")], [([bins], "uint32")], options
    )


def test_energy_is_zero_outside_its_range():
    m = node("Energy", [([8], "int16")], [([4], "uint32")], {"start_index": 1, "end_index": 3})
    x = np.array([[1, 2, 3, 4, -32768, -32768, 7, 8]], np.int16)
    assert run_midge(m, [x], "--arena-fill", "255")[0].tolist() == [[0, 25, 2**31, 0]]


def bank(bins, tables, channels=None):
    channels = len(tables[-1]) - 1 if channels is None else channels
    tables = [t if isinstance(t, tuple) else np.asarray(t, np.int16) for t in tables]
    outputs = [([channels], "uint64")]
    return node("FilterBank", [([bins], "uint32"), *tables], outputs, {"num_channels": channels})


@case
def filter_bank(rng):
    bins, weights, bands = between(rng, 8, 40), between(rng, 8, 40), between(rng, 2, 12)
    widths = rng.integers(0, 8, bands)
    starts = [rng.integers(0, size - widths, endpoint=True) for size in (bins, weights)]
    m = bank(bins, [*random_values(rng, [2, weights], "int16"), *starts, widths])
    return Case(m, [any_magnitude(rng, [2, bins], "uint32")])


@case
def filter_bank_square_root(rng):
    m = node("FilterBankSquareRoot", [([200], "uint64"), ([], "int32")], [([200], "uint32")])
    roots = any_magnitude(rng, [200], "uint32").astype("uint64")
    ties = roots * roots + roots + rng.integers(0, 2, 200, "uint64")
    return Case(m, [[ties, *any_magnitude(rng, [2, 200], "uint64")], [0, 0, between(rng, 1, 31)]])


@case
def filter_bank_log(rng):
    options = {
        "input_correction_bits": pick(rng, [0, 0, 3, 9]),
        "output_scale": pick(rng, [1, 64, 1600, 2900, 40000]),
    }
    m = node("FilterBankLog", [([300], "uint32")], [([300], "int16")], options)
    return Case(m, [any_magnitude(rng, [2, 300], "uint32")])


@case
def filter_bank_log_of_every_step(rng):
    """A scale of 1 in Q16 shows each bit of the logarithm, in every step of its table."""
    options = {"input_correction_bits": 0, "output_scale": 65536}
    m = node("FilterBankLog", [([1024], "uint32")], [([1024], "int16")], options)
    mantissas = 2**16 + np.arange(1024) * 64 + rng.integers(0, 64, 1024)
    return Case(m, [[mantissas << shift for shift in (0, 1, 2)]])


def subtraction(channels, **changes):
    options = {
        "num_channels": channels,
        "smoothing": 409,
        "one_minus_smoothing": 15975,
        "alternate_smoothing": 983,
        "alternate_one_minus_smoothing": 15401,
        "min_signal_remaining": 819,
        "smoothing_bits": 10,
        "spectral_subtraction_bits": 14,
        "clamping": False,
    }
    vector = ([channels], "uint32")
    return node("FilterBankSpectralSubtraction", [vector], [vector, vector], options | changes)


@case
def spectral_subtraction(rng):
    channels, bits = between(rng, 1, 20), between(rng, 8, 20)
    even, odd, least = (between(rng, 0, 2**bits) for _ in range(3))
    m = subtraction(
        channels,
        smoothing=even,
        one_minus_smoothing=2**bits - even,
        alternate_smoothing=odd,
        alternate_one_minus_smoothing=2**bits - odd,
        min_signal_remaining=least // 4,
        smoothing_bits=between(rng, 0, 12),
        spectral_subtraction_bits=bits,
        clamping=chance(rng),
    )
    return Case(m, [any_magnitude(rng, [6, channels], "uint32")])


def gain_control(curve, channels=4, snr_shift=6):
    vector = ([channels], "uint32")
    return node("PCAN", [vector, vector, curve], [vector], {"snr_shift": snr_shift})


@case
def pcan(rng):
    m = gain_control(random_values(rng, [125], "int16"), 200, pick(rng, [0, 6, 14, 40]))
    return Case(m, any_magnitude(rng, [2, 2, 200], "uint32"))


@case
def delay(rng):
    signal = ([*random_shape(rng, (0, 2), 3), between(rng, 1, 12)], "int16")
    m = node("Delay", [signal], [signal], {"delay_length": pick(rng, [0, 1, 5, 12, 29])})
    return Case(m, random_inputs(rng, m, steps=8))


def frames_of(shape, size, step, prefill):
    frames = [*shape[:-1], shape[-1] // max(step, 1), size]
    options = {"frame_size": size, "frame_step": step, "prefill": prefill}
    return node("Framer", [(shape, "int16")], [(frames, "int16"), ([], "bool")], options)


# TFLM leaves a frame or stack that is not valid unwritten. Its arena starts as zeros and these
# models have one operator, so that shows as zeros, and later as the last valid result.


@case(prefill=[True, False])
def framer(rng, prefill):
    step = between(rng, 1, 6)
    shape = [*random_shape(rng, (0, 2), 2), step * between(rng, 1, 3)]
    m = frames_of(shape, between(rng, step if prefill else 1, 4 * step), step, prefill)
    return Case(m, random_inputs(rng, m, steps=7))


def stacks_of(channels, left, right, step):
    options = {
        "num_channels": channels,
        "stacker_left_context": left,
        "stacker_right_context": right,
        "stacker_step": step,
    }
    outputs = [([channels * (left + 1 + right)], "int16"), ([], "bool")]
    return node("Stacker", [([channels], "int16")], outputs, options)


@case
def stacker(rng):
    left, right = between(rng, 0, 3), between(rng, 0, 2)
    m = stacks_of(between(rng, 1, 9), left, right, between(rng, 1, left + 1 + right))
    return Case(m, random_inputs(rng, m, steps=10))


def overlap(shape, step, dtype="int16"):
    outputs = [([*shape[:-2], shape[-2] * step], dtype)]
    return node(
        "OverlapAdd", [(shape, dtype)], outputs, {"T": TYPE_CODES[dtype], "frame_step": step}
    )


@case(dtype=["int16", "float32"])
def overlap_add(rng, dtype):
    shape = [*random_shape(rng, (1, 3), 3), between(rng, 1, 14)]
    m = overlap(shape, between(rng, 1, shape[-1]), dtype)
    return Case(m, random_inputs(rng, m, steps=5))


def int16_node(name, size, result_size, options):
    return node(name, [([size], "int16")], [([result_size], "int16")], options)


def energy_of(start, end, bins=4):
    options = {"start_index": start, "end_index": end}
    return node("Energy", [([8], "int16")], [([bins], "uint32")], options)


def window_of(weights, shift):
    vector = ([6], "int16")
    return node("Window", [vector, np.ones(weights, np.int16)], [vector], {"shift": shift})


ONES = [1] * 4
REFUSALS = {
    "no options": (lambda: int16_node("Delay", 4, 4, None), ["lack delay_length"]),
    "cut options": (lambda: int16_node("Delay", 4, 4, b"\x24\x01"), ["2 bytes", "FlexBuffer"]),
    "text option": (lambda: int16_node("Delay", 4, 4, {"delay_length": "3"}), ["numbers"]),
    "negative delay": (lambda: int16_node("Delay", 4, 4, {"delay_length": -3}), ["is -3"]),
    "huge delay": (lambda: int16_node("Delay", 4, 4, {"delay_length": 2**40}), ["to 16777216"]),
    "odd fft": (lambda: int16_node("Rfft", 15, 17, {"fft_length": 15}), ["is 15", "even"]),
    "prime fft": (lambda: int16_node("Rfft", 14, 16, {"fft_length": 14}), ["is 14", "prime"]),
    "huge fft": (lambda: int16_node("Rfft", 4, 6, {"fft_length": 2**17}), ["131072", "65536"]),
    "long row": (lambda: int16_node("Rfft", 9, 10, {"fft_length": 8}), ["9 samples", "only 8"]),
    "short bins": (lambda: int16_node("Rfft", 8, 8, {"fft_length": 8}), ["size 8", "10"]),
    "few bins": (lambda: int16_node("Irfft", 8, 8, {"fft_length": 8}), ["size 8", "needs 10"]),
    "energy past the input": (lambda: energy_of(0, 5, 9), ["end_index is 5", "to 4"]),
    "energy past the output": (lambda: energy_of(0, 4, 3), ["end_index is 4", "to 3"]),
    "energy start": (lambda: energy_of(3, 2), ["start_index is 3", "to 2"]),
    "window size": (lambda: window_of(4, 12), ["6 samples", "parts of 4"]),
    "window shift": (lambda: window_of(6, 32), ["shift is 32", "to 31"]),
    "zero step": (lambda: frames_of([6], 4, 0, True), ["frame_step is 0"]),
    "uneven step": (lambda: frames_of([6], 4, 4, True), ["6 samples", "parts of 4"]),
    "gaps": (lambda: frames_of([6], 2, 3, True), ["prefill", "(3)", "is 2"]),
    "stacker step": (lambda: stacks_of(2, 1, 1, 4), ["stacker_step is 4", "to 3"]),
    "overlap step": (lambda: overlap([2, 4], 5), ["frame_step is 5", "to 4"]),
    "channels": (lambda: subtraction(4, num_channels=5), ["4 elements", "needs 5"]),
    "noise bits": (lambda: subtraction(4, smoothing_bits=32), ["smoothing_bits is 32"]),
    "short curve": (lambda: gain_control(np.ones(124, np.int16)), ["124 entries", "125"]),
    "few bands": (lambda: bank(4, [ONES, ONES, [0, 0], [0, 0], [1, 1]], 2), ["at least 3"]),
    "few falling": (lambda: bank(4, [ONES, [1], [0, 0], [0, 0], [1, 1]]), ["at least 4"]),
    "late bin": (lambda: bank(4, [ONES, ONES, [0, 3], [0, 0], [1, 2]]), ["band 1", "bin 4"]),
    "early bin": (lambda: bank(4, [ONES, ONES, [-1, 0], [0, 0], [1, 2]]), ["band 0", "bin -1"]),
    "late weight": (lambda: bank(4, [ONES, ONES, [0, 0], [0, 3], [1, 2]]), ["weight 4"]),
    "early weight": (lambda: bank(4, [ONES, ONES, [0, 0], [-1, 0], [2, 2]]), ["weight -1"]),
    "shift's type": (
        lambda: node("FftAutoScale", [([4], "int16")], [([4], "int16"), ([], "int8")]),
        ["int8", "int32"],
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal(name):
    make, words = REFUSALS[name]
    assert_refused(make(), *words)


def test_a_band_may_pass_the_spectrum_where_its_weights_are_zero():
    m = bank(3, [[0, 2, 3, 0], [5, 0, 0, 0], [0, 1], [0, 1], [1, 3]])
    assert run_midge(m, [np.array([[1, 10, 100]], np.uint32)])[0].tolist() == [[325]]


def test_band_tables_that_are_inputs_are_checked_when_they_are_used():
    m = bank(4, [ONES, ONES, ([2], "int16"), [0, 0], [1, 2]])
    spectrum = np.array([[1, 2, 4, 8]], np.uint32)
    assert run_midge(m, [spectrum, np.array([[0, 2]], np.int16)])[0].tolist() == [[13]]
    assert_run_fails(m, [spectrum, np.array([[0, 90]], np.int16)], "90")


def test_a_square_root_shifts_only_downwards():
    m = node("FilterBankSquareRoot", [([1], "uint64"), ([], "int32")], [([1], "uint32")])
    value = np.array([[2**62]], np.uint64)
    assert run_midge(m, [value, np.array([32], np.int32)])[0].tolist() == [[0]]
    assert_run_fails(m, [value, np.array([-7], np.int32)], "-7")
