"""How `midge run` reads its input files, and refuses the wrong ones."""

import io
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cli.models import delay_line, passthrough
from support.builder import Model, Quant

SHAPE = (2, 3, 4)
VALUES = np.arange(24, dtype=np.float32).reshape(SHAPE) / 4 - 2


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(npy(VALUES, (1, 0)), id="version 1"),
        pytest.param(npy(VALUES, (2, 0)), id="version 2"),
        pytest.param(npy(VALUES, (3, 0)), id="version 3"),
        pytest.param(npy(np.asfortranarray(VALUES)), id="Fortran order"),
        pytest.param(npy(VALUES.astype(">f4")), id="big-endian"),
        pytest.param(npy(VALUES.astype("f8")), id="float64"),
        pytest.param(npy(VALUES.astype("f2")), id="float16"),
        pytest.param(npy(np.asfortranarray(VALUES.astype(">f8"))), id="all at once"),
        pytest.param(
            with_header(
                '{"shape":(2L,3L,4L),"fortran_order":False,"descr":"<f4"}', VALUES.tobytes()
            ),
            id="another writer",
        ),
    ],
)
def test_reads_npy_however_saved(midge, content):
    midge(*midge.run_arguments(passthrough(SHAPE, "float32"), content))
    assert_array_equal(midge.output(), VALUES, strict=True)


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint8", "int16", "int32", "uint32", "int64", "uint64", "float16"]
)
def test_keeps_every_type(midge, dtype):
    values = (np.arange(24).reshape(SHAPE) % 5 * 1001).astype(dtype)
    big_endian = values.astype(values.dtype.newbyteorder(">"))
    midge(*midge.run_arguments(passthrough(SHAPE, dtype), big_endian))
    assert_array_equal(midge.output(), values, strict=True)


def test_widens_every_float16(midge):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    midge(*midge.run_arguments(passthrough([1 << 16], "float32"), halves))
    assert_array_equal(midge.output(), halves.astype(np.float32), strict=True)


def test_reads_raw_bytes(midge):
    model = midge.write("model.tflite", passthrough(SHAPE, "float32"))
    midge("run", model, "--input", midge.write("in.bin", VALUES.tobytes()), "-o", "out")
    assert_array_equal(midge.output(), VALUES, strict=True)


def test_knows_npy_by_its_content(midge):
    model = midge.write("model.tflite", passthrough(SHAPE, "float32"))
    midge("run", model, "--input", midge.write("in.dat", VALUES), "-o", "out")
    assert_array_equal(midge.output(), VALUES, strict=True)


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [
        ("int8", [10, 11, 9, 10, 127, -128, 127, -128]),
        ("uint8", [10, 11, 9, 10, 255, 0, 255, 0]),
        ("int16", [10, 11, 9, 10, 2010, -1990, 32767, -32768]),
    ],
)
def test_quantises_real_values(midge, dtype, expected):
    reals = np.array([0, 0.25, -0.25, 0.24, 1000, -1000, 1e300, -np.inf])
    midge(*midge.run_arguments(passthrough([8], dtype, Quant(0.5, 10)), reals))
    assert_array_equal(midge.output(), np.array(expected, dtype), strict=True)


def test_narrows_int64_that_fits(midge):
    values = np.array([-(2**31), 2**31 - 1], np.int64)
    midge(*midge.run_arguments(passthrough([2], "int32"), values))
    assert_array_equal(midge.output(), values.astype(np.int32), strict=True)


@pytest.mark.parametrize("shape", [(), (5,)])
def test_scalar_input(midge, shape):
    values = np.full(shape, 7, np.int32)
    midge(*midge.run_arguments(passthrough([], "int32"), values))
    assert_array_equal(midge.output(), values, strict=True)


@pytest.mark.parametrize("target", ["host", "cortex-m4"])
def test_a_sequence_keeps_state(midge, target):
    steps = np.array([[1, 2], [3, 4], [5, 6]], np.float32)
    midge(*midge.run_arguments(delay_line(), steps), "--target", target, "--arena-fill", "0xff")
    assert_array_equal(midge.output(), [[0, 0], [1, 2], [3, 4]])


@pytest.mark.parametrize("target", ["host", "cortex-m4"])
def test_several_inputs_and_outputs(midge, target):
    first, second = VALUES, VALUES + 100
    model = passthrough(SHAPE[1:], "float32", count=2)
    midge(*midge.run_arguments(model, first, second), "--target", target)
    assert_array_equal([midge.output(0), midge.output(1)], [first, second])


def test_model_without_inputs(midge):
    model = Model()
    model.op("RESHAPE", [[[1, 2]]], model.tensor([2], "int32"), new_shape=[2])
    midge(*midge.run_arguments(model))
    assert_array_equal(midge.output(), [1, 2])


def archive():
    file = io.BytesIO()
    np.savez(file, VALUES)
    return file.getvalue()


def header_with_shape(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': True, 'shape': {shape}}}")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", ["not a .npy", "empty"]),
        (b"1,2,3\n", ["not a .npy"]),
        (archive(), [".npz"]),
        (npy(VALUES)[:-4], ["cut short", "96", "92"]),
        (npy(VALUES) * 2, ["longer than one array"]),
        (b"\x93NUMPY\x04\x00" + npy(VALUES)[8:], ["version 4"]),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", ["cut short"]),
        (with_header("{'descr': '<f4'}"), ["damaged", "shape"]),
        (header_with_shape("(-1,)"), ["damaged", "-1"]),
        (header_with_shape((2**32, 2**32)), ["cut short"]),
        (header_with_shape((2**64,)), ["damaged"]),
        (header_with_shape((1,) * 65), ["64 axes"]),
        (header_with_shape((0, 2**63)), ["(2, 3, 4)"]),
        (npy(np.array([None])), ["'|O'"]),
        (npy(np.array(["text"])), ["'<U4'"]),
        (npy(np.zeros(2, [("a", "f4")])), ["records"]),
        (npy(VALUES.reshape(4, 3, 2)), ["(2, 3, 4)", "(4, 3, 2)"]),
        (npy(VALUES.reshape(1, 1, *SHAPE)), ["(2, 3, 4)", "(1, 1, 2, 3, 4)"]),
        (npy(np.zeros((0, *SHAPE), np.int8)), ["steps", "has 0"]),
        (npy(VALUES.astype(np.int16)), ["takes int8", "holds int16"]),
        (npy(np.zeros(SHAPE, np.uint8)), ["takes int8", "holds uint8"]),
        (npy(VALUES.astype(np.complex64)), ["takes int8", "holds complex64"]),
        (npy(np.where(VALUES == 0, np.nan, VALUES)), ["element 8", "NaN"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_refuses_bad_array(midge, content, words):
    message = midge.refusal(*midge.run_arguments(passthrough(SHAPE, "int8", Quant(0.5)), content))
    assert all(word in message for word in ["in0.npy", *words]), message


def test_refuses_a_header_cut_anywhere(midge):
    whole = npy(VALUES)
    arguments = midge.run_arguments(passthrough(SHAPE, "float32"), whole)
    for length in range(6, 12):
        midge.write("in0.npy", whole[:length])
        assert "cut short" in midge.refusal(*arguments)
    header = whole[10 : whole.index(b"}")].decode()
    for length in range(0, len(header), 3):
        midge.write("in0.npy", with_header(header[:length]))
        assert "damaged .npy header" in midge.refusal(*arguments)


def test_refuses_reals_for_an_input_with_no_scale(midge):
    message = midge.refusal(*midge.run_arguments(passthrough(SHAPE, "int32"), VALUES))
    assert "takes int32, but in0.npy holds float32" in message


def test_refuses_int64_that_does_not_fit(midge):
    message = midge.refusal(*midge.run_arguments(passthrough([1], "int32"), np.array([2**31])))
    assert "2147483648" in message


def test_refuses_raw_bytes_of_another_size(midge):
    model = midge.write("model.tflite", passthrough(SHAPE, "int8"))
    raw = midge.write("in.bin", VALUES.tobytes())
    message = midge.refusal("run", model, "--input", raw, "-o", "out")
    assert "24 raw bytes" in message and "has 96" in message


@pytest.mark.parametrize("count", [0, 1, 3])
def test_refuses_a_wrong_number_of_files(midge, count):
    model = passthrough(SHAPE, "float32", count=2)
    message = midge.refusal(*midge.run_arguments(model, *[VALUES] * count))
    assert "has 2 inputs" in message and f"names {count} file" in message


def test_refuses_sequences_of_different_lengths(midge):
    model = passthrough(SHAPE[1:], "float32", count=2)
    message = midge.refusal(*midge.run_arguments(model, VALUES, VALUES[:1]))
    assert "2 steps" in message and "1 step" in message
