"""Usage, bad models, and what the commands write."""

import gzip
import json

import numpy as np
import pytest

from cli.models import loop_while_input, passthrough, two_dense_layers
from support.builder import Model
from support.cases import all_generators
from support.midge import assert_case

ONE = np.ones(1, np.float32)
COMMANDS = [
    ["run", "-o", "out"],
    ["bench"],
    ["check"],
    ["plan"],
    ["bench", "--target", "cortex-m4"],
]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["walk"],
        ["run"],
        ["run", "m.tflite"],
        ["run", "m.tflite", "-o", ""],
        ["run", "m.tflite", "-o", "out", "--arena-fill", "256"],
        ["bench", "m.tflite", "--target", "z80"],
        ["bench", "m.tflite", "--mode", "guess"],
        ["bench", "m.tflite", "--save-firmware", "f.elf"],
        ["bench", "m.tflite", "--cflags=-O2"],
        ["plan", "m.tflite", "n.tflite"],
        ["check", ""],
        ["bench", "m.tflite", "--resize", "crop"],
        ["compare", "m.tflite", "n.tflite", "--preprocess", "f.tflite"],
        ["check", "m.tflite", "--budget", "b.json", "--update", "--checked"],
    ],
    ids=" ".join,
)
def test_wrong_usage(midge, arguments):
    run = midge(*arguments, status=2)
    assert run.stdout == "" and "--help" in run.stderr


def test_wrong_usage_names_the_remedy(midge):
    assert "The commands are arduino, bench, check" in midge("chek", "m.tflite", status=2).stderr
    swallowed = midge("run", "--input", "a.npy", "m.tflite", "-o", "out", status=2)
    assert "before --input" in swallowed.stderr
    assert "--input" not in midge("run", "-o", "out", status=2).stderr


@pytest.mark.parametrize(
    "command",
    [["check"], ["inspect"], ["embed", "-o", "out"], ["run", "-o", "out"], ["stack"]],
    ids=" ".join,
)
def test_a_refusal_is_one_json_object(midge, command):
    run = midge(*command, midge.write("bad", b"\0" * 64), "--json", status=1)
    assert json.loads(run.stdout) == {"format_version": 1, "error": run.stderr[len("midge: ") : -1]}


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("m.keras", b"PK\3\4" + bytes(30), "a Keras model, not a .tflite model. Make one"),
        ("m.hdf5", b"\x89HDF\r\n\x1a\n", "midge convert"),
        ("m.onnx", b"\x08\x07\x12\x07pytorch", "ONNX"),
        ("m.tflite", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("m.tflite", b"\n\n<!DOCTYPE html>", "raw file"),
        ("m.tflite", gzip.compress(b"model", mtime=0), "Unpack"),
    ],
    ids=["keras", "hdf5", "onnx", "lfs", "page", "gzip"],
)
def test_says_what_a_file_is_instead(midge, name, content, remedy):
    assert remedy in midge.refusal("check", midge.write(name, content))


def test_a_model_is_known_by_its_content_and_a_saved_model_by_its_folder(midge):
    midge("check", midge.write("misnamed.h5", two_dense_layers()))
    midge.write("saved_model.pb", b"")
    assert "a SavedModel" in midge.refusal("check", ".")


def test_a_path_stays_text_in_a_message(midge):
    assert "cannot read a\\x1b[2J:" in midge.refusal("check", "a\x1b[2J")


@pytest.mark.parametrize("page", ["folder", "new/", "file/page.html"])
def test_refuses_a_place_to_write_before_any_work(midge, page):
    (midge.folder / "folder").mkdir()
    midge.write("file", b"precious")
    assert "Choose another" in midge.refusal("report", "absent.tflite", "-o", page)


def test_help_and_version(midge):
    assert all(name in midge("--help").stdout for name in ("run", "bench", "check", "plan"))
    assert midge("--version").stdout.startswith("midge 0.")


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_refuses_a_file_that_is_no_model(midge, command):
    whole = bytes(two_dense_layers())
    for content in (b"", whole[: len(whole) // 2], b"<!DOCTYPE html><html></html>" * 9):
        message = midge.refusal(*command, midge.write("bad.tflite", content))
        assert message.startswith("midge: bad.tflite: ") and message.count("\n") == 1
    assert "No such file" in midge.refusal(*command, "absent.tflite")
    assert "Is a directory" in midge.refusal(*command, ".")


def test_refuses_a_huge_file_unread(midge):
    with open(midge.folder / "huge.tflite", "wb") as file:
        file.truncate(1 << 40)
    assert "larger than the limit" in midge("check", "huge.tflite", status=1).stderr
    (midge.folder / "huge.tflite").unlink()


@pytest.mark.parametrize(("size", "count"), [(2**30, 1), (2**25, 16)])
def test_refuses_gigabytes_before_allocating(midge, size, count):
    midge.environment["ASAN_OPTIONS"] = "max_allocation_size_mb=16"
    model = midge.write("model.tflite", passthrough([size], "float32", count=count))
    assert str(2**28 - 1) in midge.refusal("plan", model).replace(",", "")


def test_refuses_a_model_too_large_for_the_board(midge):
    model = midge.write("model.tflite", passthrough([2**24], "int8"))
    assert "has room for 12,582,912" in midge.refusal("bench", model, "--target", "cortex-m4")


@pytest.mark.parametrize("command", [["run", "-o", "out"], ["bench"]], ids=lambda words: words[0])
def test_a_failure_on_the_board_reads_as_on_the_host(midge, command):
    arguments = [*command, midge.write("model.tflite", loop_while_input())]
    arguments += ["--input", midge.write("in.npy", np.array([True])), "--max-loop-turns", "77"]
    on_host = midge.refusal(*arguments)
    assert "77" in on_host
    assert midge.refusal(*arguments, "--target", "cortex-m4").endswith(on_host)


def test_a_failed_step_leaves_earlier_outputs_alone(midge):
    midge(*midge.run_arguments(loop_while_input(), np.array([[False]])))
    midge.refusal(*midge.run_arguments(loop_while_input(), np.array([[False], [False], [True]])))
    assert midge.output().shape == (1, 1)


def test_writes_no_output_unless_all_can_be_written(midge):
    (midge.folder / "out" / "output_1.npy").mkdir(parents=True)
    message = midge.refusal(*midge.run_arguments(passthrough([1], "float32", count=2), ONE, ONE))
    assert "output_1.npy" in message


def test_refuses_an_output_folder_that_is_a_file(midge):
    midge.write("out", b"precious")
    assert "folder out" in midge.refusal(*midge.run_arguments(passthrough([1], "float32"), ONE))


def test_never_replaces_what_it_reads(midge):
    model = midge.write("model.tflite", passthrough([1], "float32"))
    values = midge.write("output_0.npy", ONE)
    assert "would replace" in midge.refusal("run", model, "--input", values, "-o", ".")
    bench = ["bench", model, "--target", "cortex-m4", "--save-firmware", f"./{model}"]
    assert "would replace" in midge.refusal(*bench)


def test_run_reports_its_outputs(midge):
    report = midge.json(*midge.run_arguments(two_dense_layers(), np.zeros((3, 1, 64), np.int8)))
    assert report["steps"] == 3
    (output,) = report["outputs"]
    assert (output["path"], output["type"], output["shape"]) == ("out/output_0.npy", "int8", [1, 4])
    assert (output["scale"], output["zero_point"]) == (2.0, -1)


def test_check_names_only_the_forms_that_the_model_needs(midge):
    model = midge.write("model.tflite", two_dense_layers())
    assert sorted(midge.json("check", model)["resolver"]) == ["FullyConnectedInt8", "ReshapeAny"]
    assert "midge::op::FullyConnectedInt8," in midge("check", model).stdout


@pytest.mark.parametrize("target", ["host", "cortex-m4", "rv32imc"])
def test_plan_accounts_for_every_byte(midge, target):
    model = midge.write("model.tflite", two_dense_layers())
    plan = midge.json("plan", model, "--target", target)
    parts = plan["parts"]
    assert sum(parts.values()) == plan["arena_bytes"]
    assert parts["state"] == 0 and parts["steps"] > 0
    assert max(each["offset"] + each["bytes"] for each in plan["buffers"]) <= parts["activations"]
    tensors = [each for each in plan["buffers"] if each["use"].startswith("tensor")]
    assert [each["bytes"] for each in tensors] == [64, 32, 16]
    assert f"{plan['arena_bytes']:,}" in midge("plan", model, "--target", target).stdout


def test_plan_needs_no_cross_tools(midge):
    midge.environment["PATH"] = ""
    model = midge.write("model.tflite", two_dense_layers())
    assert midge.json("plan", model, "--target", "cortex-m4")["arena_bytes"] > 64
    assert "apt install gcc-arm-none-eabi" in midge.refusal("bench", model, "--target", "cortex-m4")


@pytest.mark.parametrize("command", ["check", "plan"])
def test_names_stay_text(midge, command):
    model = Model()
    model.output(model.input([1], name=b'a"\x1b[2J\n\xff'))
    path = midge.write("model.tflite", model)
    assert 'a"\\x1b[2J\\x0a\\xff' in midge(command, path).stdout
    assert repr('a"\x1b[2J\n\ufffd')[1:] in repr(midge.json(command, path))


def test_firmware_links_the_decoder_that_only_metadata_names():
    generator = next(each for each in all_generators() if "compressed_by_metadata" in each.name)
    assert_case(generator.case(0), "--target", "cortex-m4")
