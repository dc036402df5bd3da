"""Labels, folders of samples, and accuracy."""

import os
import pty
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cli.models import delay_line, passthrough
from inputs.files import npz
from support.builder import Quant
from support.paths import MIDGE

NAMES = ["cat", "big dog", "café"]
LIST = ",".join(NAMES)
ONE_HOT = np.eye(3, dtype=np.float32)


@pytest.fixture
def run(midge):
    model = midge.write("model.tflite", passthrough((1, 3), "int8", Quant(0.01, -100)))
    return ["run", model, "--input"]


def write_samples(midge, chosen_by_path):
    for path, chosen in chosen_by_path.items():
        (midge.folder / path).parent.mkdir(parents=True, exist_ok=True)
        midge.write(path, ONE_HOT[[chosen]])


def ranking(text):
    return [line.rsplit(None, 1) for line in text.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        "cat\nbig dog\ncafé".encode(),
        "\ufeffcat \r\n\r\nbig dog\r\ncafé\r\n\r\n".encode(),
        "cat\nbig dog\ncafé\n".encode("utf-16"),
        '# Version 2\nLabel;\n"cat";\n"big dog";\ncafé;\n'.encode(),
        "cat, big dog, café\n".encode(),
        "0 cat\n1 big dog\n2 café\n".encode(),
        "name,id,note\ncafé,3,\ncat,1,tame\nbig dog,2,\n".encode(),
    ],
)
def test_prints_the_top_classes_however_the_labels_are_saved(midge, run, content):
    scores = midge.write("in.npy", np.float32([[0.1, 0.7, 0.2]]))
    shown = midge(*run, scores, "--labels", midge.write("labels.txt", content)).stdout
    assert ranking(shown) == [["big dog", "0.700"], ["café", "0.200"], ["cat", "0.100"]]


def test_keeps_commas_and_odd_names(midge, run):
    labels = midge.write("labels.txt", b'label\ntench, Tinca tinca\n12" record\n')
    report = midge.json(*run, midge.write("in.npy", ONE_HOT), "--labels", labels)
    chosen = [prediction["top"][0]["label"] for prediction in report["predictions"]]
    assert chosen == ["label", "tench, Tinca tinca", '12" record']


def test_one_score_is_the_probability_of_the_second_class(midge):
    model = midge.write("model.tflite", passthrough((1, 1), "float32"))
    shown = midge("run", model, "--input", midge.write("in.csv", b"0.25"), "--labels", "no,yes")
    assert ranking(shown.stdout) == [["no", "0.750"], ["yes", "0.250"]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"background\na\nb\nc\n", ["4 names", "background", "(1, 3)"]),
        (b"a\nb\ncaf\xe9\n", ["caf\\xe9", "UTF-8"]),
    ],
)
def test_refuses_labels(midge, run, content, words):
    labels = midge.write("labels.txt", content)
    message = midge.refusal(*run, midge.write("in.npy", ONE_HOT), "--labels", labels, "-o", "out")
    assert all(word in message for word in words), message


def test_scores_a_folder_by_its_names(midge, run):
    write_samples(
        midge,
        {
            "set/2/a.npy": 2,
            "set/Cat/more/b.npy": 0,
            "set/big dog/cat.npy": 1,
            "set/cat.7.npy": 1,
            "set/cattle.npy": 0,
            "set/.hidden/c.npy": 0,
        },
    )
    midge.write("set/README", b"")
    result = midge(*run, "set", "--labels", LIST, "-o", "out")
    assert_array_equal(midge.output().argmax(-1), [[2], [0], [1], [1], [0]])
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "set/cat.7.npy big dog 1.000 wrong: is cat" in rows
    assert "cat 50.0% 1 of 2" in rows and "accuracy 75.0% 3 of 4" in rows
    assert "leaves out 1 result" in result.stdout
    assert "passed over 1 file" in result.stderr and "\r" not in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("truth.csv", "file,what\nc.npy,café\nx.npy,cat\nb,CAT\nC:\\data\\in\\a.npy,0\n".encode()),
        ("truth.csv", b"fold;label;file\n1;0;a.npy\n1;0;b.npy\n1;2;c.npy\n"),
        ("truth.txt", b"in/a.npy 0\nb.npy cat\nc.npy 2\n"),
        ("truth.txt", b"cat\ncat\n2\n"),
        ("truth.npy", np.array([0, 0, 2])),
        ("truth.npz", npz(y=ONE_HOT[[0, 0, 2]])),
    ],
    ids=["files", "columns", "spaces", "in order", "numbers", "one-hot"],
)
def test_scores_by_a_file_of_classes(midge, run, name, content):
    write_samples(midge, {"set/in/a.npy": 0, "set/b.npy": 1, "set/c.npy": 2})
    if not isinstance(content, bytes) or b"a.npy" not in content:
        (midge.folder / "set/in/a.npy").rename(midge.folder / "set/a.npy")
    report = midge.json(*run, "set", "--labels", LIST, "--truth", midge.write(name, content))
    truth = {os.path.basename(row["file"]): row["truth"] for row in report["predictions"]}
    assert truth == {"a.npy": "cat", "b.npy": "cat", "c.npy": "café"}
    assert (report["accuracy"]["right"], report["accuracy"]["scored"]) == (2, 3)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"a/x.npy,cat\n", ["no class for set/b/x.npy"]),
        (b"x.npy,cat\n", ["several files"]),
        (b"a/x.npy,cat\nb/x.npy,3\n", ["line 2", '"3" is no class']),
        (b"a/x.npy,1,2\nb/x.npy,1,2\n", ["line 1", "several cells"]),
        (b"cat\n", ["1 sample", "has 2"]),
    ],
)
def test_refuses_a_file_of_classes(midge, run, content, words):
    write_samples(midge, {"set/a/x.npy": 0, "set/b/x.npy": 1})
    truth = midge.write("truth.csv", content)
    message = midge.refusal(*run, "set", "--labels", LIST, "--truth", truth, "-o", "out")
    assert all(word in message for word in words), message


def test_scores_the_rows_of_a_table(midge, run):
    table = midge.write("set.csv", b"a,kind,b,c\n1,cat,0,0\n0,cat,1,0\n0,2,0,1\n0,big dog,1,0\n")
    report = midge.json(*run, table, "--class-column", "kind", "--labels", LIST)
    assert report["accuracy"]["share"] == 0.75


@pytest.mark.parametrize(
    "options", [(), ("--target", "cortex-m4"), ("--target", "cortex-m4", "--mode", "compile")]
)
def test_each_file_starts_from_a_reset(midge, options):
    (midge.folder / "set").mkdir()
    for name in "ab":
        midge.write(f"set/{name}.csv", b"1,2\n3,4\n")
    midge("run", midge.write("m.tflite", delay_line()), "--input", "set", "-o", "out", *options)
    assert_array_equal(midge.output(), [[0, 0], [1, 2], [0, 0], [1, 2]])


def test_reset_makes_each_step_a_sample(midge):
    midge(*midge.run_arguments(delay_line(), np.ones((3, 2), np.float32)), "--reset")
    assert_array_equal(midge.output(), np.zeros((3, 2), np.float32), strict=True)


def test_a_bad_file_in_a_folder_is_named_and_nothing_is_written(midge, run):
    write_samples(midge, {"set/a.npy": 0})
    midge.write("set/b.npy", b"")
    assert "set/b.npy is not a .npy file" in midge.refusal(*run, "set", "-o", "out")


def test_refuses_a_folder_that_links_to_itself(midge, run):
    write_samples(midge, {"set/a.npy": 0})
    (midge.folder / "set/again").symlink_to(".")
    assert "16 levels" in midge(*run, "set", "-o", "out", status=1).stderr


def test_a_terminal_gets_a_progress_bar(midge, run):
    write_samples(midge, {f"set/{index}.npy": 0 for index in range(3)})
    screen, terminal = pty.openpty()
    command = [MIDGE.resolve(), *run, "set", "-o", "out"]
    subprocess.run(command, cwd=midge.folder, stderr=terminal, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert f"[{'.' * 30}] 0 of 3" in shown and f"[{'#' * 30}] 3 of 3" in shown


def test_the_lists_and_outputs_in_a_folder_are_no_samples(midge, run):
    (midge.folder / "set").mkdir()
    for name, text in {"a.csv": "0,1,0", "b.csv": "0,0,1", "truth.csv": "1\n0"}.items():
        midge.write(f"set/{name}", text.encode())
    midge.write("set/labels.txt", "\n".join(NAMES).encode())
    report = midge.json(*run, "set", "--labels", "set/labels.txt", "--truth", "set/truth.csv")
    assert report["files"] == ["set/a.csv", "set/b.csv"]
    assert (report["accuracy"]["right"], report["accuracy"]["scored"]) == (1, 2)

    write_samples(midge, {"arrays/a.npy": 0})
    for _ in range(2):
        assert midge.json(*run, "arrays", "-o", "arrays/out")["files"] == ["arrays/a.npy"]


def test_scores_line_up_in_any_script(midge, run):
    sample = midge.write("a.npy", np.array([[0.3, 0.2, 0.1]], np.float32))
    text = midge(*run, sample, "--labels", "cat,猫,é").stdout
    assert text.splitlines() == ["cat  0.300", "猫   0.200", "é    0.100"]
