"""CSV files as people, spreadsheets and libraries save them, and .npz archives."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cli.models import passthrough
from inputs.files import Echo, npz
from support.builder import Quant

VALUES = np.array([[0.5, -1.25, 1200.5], [2, 3.75, -4]], np.float32)
PLAIN = "0.5,-1.25,1200.5\n2,3.75,-4\n"
SPELLINGS = [
    PLAIN,
    PLAIN.rstrip(),
    PLAIN.replace("\n", "\r"),
    "\ufeffx,y,z\r\n" + PLAIN.replace("\n", "\r\n"),
    "Recorded in 2024, indoors\n\nx,y,z\ng,g,g\n" + PLAIN + ",,\n\n",
    "# rate,100\n0.5,-1.25,1200.5\n# pause\n2,3.75,-4\n",
    '"x","y","z"\n"0.5","-1.25","1,200.5"\n"2", "3.75" ,"-4"\n',
    "x;y;z\n0,5;-1,25;1.200,5\n2;3,75;-4\n",
    "sep=;\n0,5;-1,25;1\u00a0200,5\n2;3,75;-4\n",
    '"0,5","-1,25","1200,5"\n2,"3,75",-4\n',
    "5e-1\t\u22121.25\t1.2005E+03\n+2\t3.75\t-4.\n",
    "# x y z\n  0.5  -1.25 1200.5\n  2     3.75   -4\n",
    ",x,y,z\n0,0.5,-1.25,1200.5\n1,2,3.75,-4\n",
    ",0,1,2\n0,0.5,-1.25,1200.5\n1,2,3.75,-4\n",
    ",x,y,z,\n,0.5,-1.25,1200.5,\n,2,3.75,-4,\n",
    "0.5\n-1.25\n1200.5\n2\n3.75\n-4\n",
    "0.5,-1.25,1200.5,2,3.75,-4",
]


def test_reads_csv_however_saved(midge):
    files = [text.encode() for text in SPELLINGS]
    files += [PLAIN.replace(",", "\t").encode("utf-16"), f"\xb0C,\xb5T,g\n{PLAIN}".encode("cp1252")]
    found = Echo(midge, (1, 2, 3)).each(".csv", files)
    for file, values in zip(files, found, strict=True):
        assert_array_equal(values[0], VALUES, err_msg=repr(file))


@pytest.mark.parametrize(
    ("shape", "text", "options", "expected"),
    [
        ((3,), PLAIN, (), VALUES),
        ((1, 3, 2), PLAIN, (), [VALUES.T]),
        ((2,), "t,x,y,z\n0:01,1,2,3\n0:02,4,5,6", ("--columns", "z,X"), [[3, 1], [6, 4]]),
        ((2,), PLAIN, ("--columns", "2-3"), VALUES[:, 1:]),
        ((3,), "rate,100\n" + PLAIN, ("--skip-lines", "1"), VALUES),
        ((2,), "1,500;2,250", ("--decimal", "comma"), [1.5, 2.25]),
        ((2,), "1,500;2,250", ("--decimal", "point"), [1500, 2250]),
        ((2, 2), "1,2\n3,4\n5,6", ("--hop", "1"), [[[1, 2], [3, 4]], [[3, 4], [5, 6]]]),
        ((2, 3), PLAIN, ("--mean", "1,2,3", "--std", "2"), (VALUES - [1, 2, 3]) / 2),
    ],
)
def test_rows_and_columns(midge, shape, text, options, expected):
    found = Echo(midge, shape)("a.csv", text, *options)
    assert_array_equal(found, np.float32(expected), strict=True)


def test_numbers_are_real_values_unless_raw(midge):
    echo = Echo(midge, (3,), "int8", Quant(0.5, 1))
    assert_array_equal(echo("a.csv", "x,y,z\n1,-2,100"), [3, -3, 127])
    assert all(words in echo.notes for words in ("x, y, z", "quantised", "clipped"))
    assert_array_equal(echo("a.csv", None, "--scale", "raw"), [1, -2, 100])


def test_integers_stay_exact(midge):
    echo = Echo(midge, (2,), "int32")
    assert_array_equal(echo("a.csv", "2147483647,-16777217"), [2147483647, -16777217])
    echo.assert_refuses("a.csv", "1,2.5", ["whole numbers", "2.5"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y,z\n", ["no row of numbers"]),
        ("1,,3\n4,5,6", ["line 1, column 2"]),
        ("x,y,z\n#DIV/0!,2,3\n4,5,6", ["line 2, column 1", "#DIV/0!"]),
        ("10%,20%,30%\n4,5,6", ["line 1", "10%"]),
        ("1,2,3\n\n4,5\n", ["line 3 has 2 values"]),
        ("1,2,3\nTotal,5,6\n", ["line 2", "Total"]),
        ("1,500;2;3", ["1,500", "--decimal"]),
        ("1,5;2.5;3", ["1,5", "2.5", "--decimal"]),
        ('1,2,3\n"4,5,6\n', ["line 2", "quote"]),
        ("1,2\n3,4\n", ["(3,)", "--columns"]),
        ("PK\3\4\0\0", ["not plain text"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_refuses_a_table(midge, text, words):
    Echo(midge, (3,)).assert_refuses("a.csv", text, ["a.csv", *words])


def test_reads_archives(midge):
    files = [
        npz(anything=VALUES),
        npz(True, y=VALUES + 1, x=np.asfortranarray(VALUES.astype(">f8"))),
        npz(arr_1=VALUES + 1, arr_0=VALUES),
    ]
    assert_array_equal(Echo(midge, (2, 3)).each(".npz", files), [VALUES] * 3)


def test_takes_the_pixels_of_a_data_set_by_their_key(midge):
    pixels = np.arange(24, dtype=np.uint8).reshape(4, 2, 3) * 10
    midge.write("set.npz", npz(x_train=pixels + 1, x_test=pixels))
    echo = Echo(midge, (1, 2, 3, 1))
    echo.assert_refuses("set.npz", None, ["x_train, x_test", "set.npz:x_train"])
    echo.assert_refuses("set.npz:x_test", None, ["holds uint8", "--scale"])
    found = echo("set.npz:x_test", None, "--scale", "0,1")
    assert_array_equal(found, np.float32(pixels / 255).reshape(4, 1, 2, 3, 1), strict=True)


def test_one_archive_fills_all_inputs(midge):
    model = midge.write("model.tflite", passthrough((2, 3), "float32", count=2))
    archive = midge.write("both.npz", npz(input_1=VALUES + 1, input_0=VALUES))
    midge("run", model, "--input", archive, "-o", "out")
    assert_array_equal([midge.output(0), midge.output(1)], [VALUES, VALUES + 1])


def test_refuses_a_damaged_archive(midge):
    whole = npz(x=VALUES)
    echo = Echo(midge, (2, 3))
    echo.assert_refuses("a.npz", whole[:-30], ["a.npz is cut short"])
    flipped = whole.replace(VALUES.tobytes(), (-VALUES).tobytes())
    echo.assert_refuses("a.npz", flipped, ["a.npz:x is damaged"])


@pytest.mark.parametrize(
    ("shape", "remedy"),
    [
        ((1, 3, 4, 5), "transpose it"),
        ((7, 3, 4, 5), "transpose it"),
        ((7, 60), "Reshape it"),
        ((1, 4, 4, 3), "Resize it"),
    ],
)
def test_the_remedy_for_a_shape_fits_the_fault(midge, shape, remedy):
    Echo(midge, (1, 4, 5, 3)).assert_refuses("a.npy", np.zeros(shape, np.float32), [remedy])
