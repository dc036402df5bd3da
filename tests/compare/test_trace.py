"""Holds the host against traces that an emulated Cortex-M4 printed, and against made-up ones."""

import json
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

from compare.forms import WIDTH, Form
from report.pages import counted_loop
from support.builder import Model
from support.emulator import build_program, run_program

FORM = Form(int8=True)
STEPS = np.random.default_rng(3).integers(-128, 128, (3, 1, WIDTH)).astype("int8")
LINES = 8  # For each invoke: its begin, the input, five layers and its end.


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    folder = tmp_path_factory.mktemp("device")
    main = Path(__file__).with_name("traced_main.cc")
    firmware = build_program([main], "cortex-m4", folder / "traced.elf")

    def trace(model, steps):
        (folder / "model").write_bytes(bytes(model))
        (folder / "inputs").write_bytes(steps.tobytes())
        run = run_program(firmware, folder)
        assert run.returncode == 0, run
        return run.stdout.splitlines()

    return trace


@pytest.fixture(scope="module")
def lines(device):
    return device(FORM, STEPS)


def arguments(midge, log, steps=STEPS, model=FORM):
    log = log if isinstance(log, bytes) else "\n".join(log).encode()
    files = midge.write("m.tflite", model), "--trace", midge.write("serial.log", log)
    return "compare", *files, "--input", midge.write("steps.npy", steps)


def compare(midge, log, *flags, status=0, **more):
    command = *arguments(midge, log, **more), *flags
    result = json.loads(midge(*command, "--json", status=status).stdout)
    assert result["agree"] == (status == 0)
    return result, midge(*command, status=status).stdout


def sealed(text):
    return f"{text} #{zlib.crc32(text.encode()):08x}"


def changed(line, old, new):
    assert old in line
    return sealed(line.partition(" #")[0].replace(old, new))


def made_up_trace(tensors):
    """Format 1, as docs/checked-mode.md has it. `tensors` has subgraph, node, tensor and values."""
    texts = ["begin model=00000000"]
    for number, (subgraph, node, tensor, values) in enumerate(tensors):
        summary = np.array([values.min(), values.max(), values.sum()], "float32").view("uint32")
        texts.append(
            f"{number} subgraph={subgraph} node={node} tensor={tensor} type=0 bytes={values.nbytes}"
            + " crc={:08x} min={:08x} max={:08x} sum={:08x}".format(zlib.crc32(values), *summary)
        )
    texts.append(f"end lines={len(tensors)} status=0")
    return [sealed(f"midge-trace/1 {text}") for text in texts]


def test_a_sound_device_agrees(midge, lines):
    result, text = compare(midge, lines)
    assert [row["verdict"] for row in result["layers"]] == ["equal"] * 6 * len(STEPS)
    assert "agrees with the host in 3 invokes: 18 tensors equal" in text


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16", "utf-16-be"])
def test_reads_a_noisy_serial_log(midge, lines, encoding):
    log = "\xff\x00\x1b[boot midge-trace/1 3 subgr\r\n"
    for number, line in enumerate(lines):
        line = line.replace("crc=", "\x1b[1;32mcrc\x1b[0m=")
        ending = ["\r\n", "\r", " \n", "\r\nwifi: #12 lost\r\n", "I (5) app\n"][number % 5]
        log += f"[12:00:{number:02}.250] <inf> \x1b[0m{line}{ending}"
    result, _ = compare(midge, log.encode(encoding))
    assert (result["logged_invokes"], result["damaged_lines"]) == (3, 1)


def test_names_the_layer_whose_weights_are_damaged_on_the_device(midge, device):
    result, text = compare(midge, device(Form(int8=True, damaged="right"), STEPS), status=1)
    row = result["first_difference"]
    assert (row["invoke"], row["node"]) == (0, FORM.node["right"])
    assert row["least_error"] >= abs(row["host"]["sum"] - row["device"]["sum"]) / WIDTH > 0
    assert "another CRC" in text and f"first to differ is node {row['node']} (FULLY" in text


def test_names_a_wrong_input_and_its_invoke(midge, lines):
    steps = STEPS.copy()
    steps[1] = steps[1, :, ::-1]
    result, text = compare(midge, lines, steps=steps, status=1)
    assert (result["first_difference"]["invoke"], result["first_difference"]["node"]) == (1, None)
    assert "Invoke 1" in text and "first to differ is the input" in text


def test_a_garbled_line_is_lost_and_not_a_difference(midge, lines):
    log = list(lines)
    log[3] = re.sub("bytes=24", "bytes=25", log[3])
    result, text = compare(midge, log, status=1)
    assert result["first_difference"] is None and result["layers"][2]["verdict"] == "absent"
    assert "lacks 1 line" in text


def test_says_where_a_trace_breaks_off_or_fails(midge, lines):
    where = "after node 1 (FULLY_CONNECTED), and node 2 (FULLY_CONNECTED) comes next"
    assert f"breaks off {where}" in compare(midge, lines[:4], steps=STEPS[0], status=1)[1]
    log = [*lines[:4], sealed("midge-trace/1 end lines=3 status=12")]
    assert f"code 12 {where}" in compare(midge, log, steps=STEPS[0], status=1)[1]
    empty = [lines[0], sealed("midge-trace/1 end lines=0 status=0")]
    assert "no tensor" in compare(midge, empty, steps=STEPS[0], status=1)[1]


def test_chooses_the_invoke(midge, lines):
    compare(midge, lines[4:], steps=STEPS[1])
    compare(midge, lines, "--invoke", 2, steps=STEPS[2])
    compare(midge, lines[:LINES] + lines[LINES + 1 :])
    assert "3 invokes, too few" in midge.refusal(*arguments(midge, lines), "--invoke", 1)


@pytest.mark.parametrize(
    ("error", "flags", "verdict"),
    [(0, [], "equal"), (1e-6, [], "close"), (1e-2, [], "differs"), (np.nan, [], "differs")]
    + [(1e-6, ["--tolerance", 0], "differs"), (1e-2, ["--tolerance", 0.1], "close")],
)
def test_floats_may_be_close(midge, error, flags, verdict):
    model, x = Model(), np.array([-1, 2, 3], "float32")
    model.op("ABS", [model.input([3])], model.tensor([3]))
    log = made_up_trace([(0, -1, 0, x), (0, 0, 1, np.abs(x) + np.float32(error))])
    status = int(verdict == "differs")
    result, _ = compare(midge, log, *flags, steps=x, model=model, status=status)
    assert [row["verdict"] for row in result["layers"]] == ["equal", verdict]


def test_matches_the_turns_of_a_loop_when_the_device_leaves_tensors_out(midge):
    x = np.ones(16, "float32")
    turns = [(2, 1, 4, x * factor) for factor in (2, 4, 9)]
    result, text = compare(midge, made_up_trace(turns), steps=x, model=counted_loop(), status=1)
    verdicts = [row["verdict"] for row in result["layers"] if row["device"]]
    assert verdicts == ["equal", "equal", "differs"]
    assert result["first_difference"]["least_error"] == 1
    assert "first to differ is node 2.1 (ADD)" in text


def test_refuses_a_log_that_it_cannot_use(midge, lines):
    for log, words in (
        (["hello"], "holds no trace"),
        ([line[:-1] for line in lines], "all damaged"),
        ([changed(lines[0], "trace/1", "trace/2")], "midge-trace/2"),
    ):
        assert words in midge.refusal(*arguments(midge, log))
