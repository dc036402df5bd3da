"""Paint, watermarks and samples on an emulated board, with an operator that hoards the stack."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import Model
from support.emulator import build_program, run_program

HOARD_BYTES = 3000
OTHER_CORES = [
    pytest.param(core, marks=pytest.mark.slow)
    for core in ("cortex-m0plus", "cortex-m55", "rv32imc")
]


@pytest.fixture(scope="module", params=["cortex-m4", *OTHER_CORES])
def watched(request, tmp_path_factory):
    """The firmware, and its serial log."""
    m = Model()
    x = m.input([1], "float32")
    x = m.op("NEG", [x], m.like(x))
    x = m.custom("Hog", [x], m.like(x), {})
    m.op("NEG", [x], m.like(x))
    folder = tmp_path_factory.mktemp("watched")
    (folder / "model").write_bytes(bytes(m).ljust(2048, b"\0"))
    firmware = build_program(
        [Path(__file__).with_name("watched.cc")], request.param, folder / "f.elf"
    )
    run = run_program(firmware, folder, 60)
    assert run.returncode == 0, run.stdout
    return firmware, run.stdout


def reported(log):
    return {name: int(number) for name, number in re.findall(r"^(\w+) (\d+)$", log, re.MULTILINE)}


def test_each_kernels_own_fill_is_read(watched):
    used = reported(watched[1])
    assert (used["freertos"], used["zephyr"], used["own_fill"]) == (100, 100, 100)
    assert (used["unpainted"], used["overflowed"]) == (256, 256)


def test_the_hoarding_node_is_named_by_paint_and_by_samples(midge, watched):
    log = watched[1]
    assert (reported(log)["tight_before"], reported(log)["tight_after"]) == (0, 1)
    run = midge("stack", "--measured", midge.write("serial.log", log.encode()), "--json")
    assert "80%" in run.stderr and "node 1" in run.stderr
    report = json.loads(run.stdout)
    first, hog, last = report["steps"]
    assert [step["node"] for step in report["steps"]] == [0, 1, 2]
    assert max(first["bytes"], last["bytes"]) < 1000 < HOARD_BYTES < hog["bytes"]
    # The last step painted the stack anew, which must not have cost it its watermark.
    assert report["stack_bytes"] == hog["bytes"] and report["tight"]

    samples = report["samples"]
    deep = [sample for sample in samples if sample["bytes"] > HOARD_BYTES]
    assert len(samples) == 32 and len(deep) >= 4 and {sample["node"] for sample in deep} == {1}
    assert samples[-1]["node"] == -1 and 0 < samples[-1]["bytes"] < 1000
    assert deep[0]["index"] > 2, "the oldest comes first"


def test_the_curve_is_drawn(midge, watched):
    name = midge.write("serial.log", watched[1].encode())
    text = midge("stack", "--measured", name, "--svg", "curve.svg").stdout
    assert re.search(r"\|-+#{4,}-+ 80%", text)
    bars = ElementTree.parse(midge.folder / "curve.svg").findall("{*}rect")
    assert len(bars) == 32
    assert max(bars, key=lambda bar: float(bar.attrib["height"]))[0].text.endswith("node 1")


def test_a_log_is_read_however_it_was_saved_but_not_if_damaged(midge, watched):
    def read(content):
        return midge.json("stack", "--measured", midge.write("log", content))

    log = watched[1]
    noisy = "".join(f"[12:00:01] {line}\r\nwifi: up\r\n" for line in log.splitlines())
    cut = log[: log.index("midge-stack-1 E")]
    assert read(noisy.encode()) == read(noisy.encode("utf-16")) == read((log + cut).encode())
    assert read(noisy.encode()) == read(log.encode())
    for content, words in [
        (cut, "cut short"),
        (log.replace("N 1 ", "N 2 "), "damaged"),
        (log.replace("stack-1", "stack-2"), "newer midge"),
        ("hello\n", "midge_stack_print"),
    ]:
        assert words in midge.refusal("stack", "--measured", midge.write("log", content.encode()))


def test_a_stack_with_no_paint_left_fails(midge):
    log = midge.write("log", b"midge-stack-1 B 400 400 0;\nmidge-stack-1 E 800 0 0;\n")
    assert "overflowed" in midge("stack", "--measured", log, status=1).stderr


def test_monitors_and_the_service_need_no_hints(midge, watched):
    firmware, log = watched
    # RISC-V has no vector table to find the handler in.
    handler = ["--interrupt", "TakeTimerInterrupt"] if firmware.target == "rv32imc" else []
    used = reported(log)["served"]
    assert used <= midge.json("stack", firmware.elf, *handler)["stack_bytes"]
    report = midge.json("stack", firmware.elf, "--root", "midge_service_run")
    assert abs(report["stack_bytes"] - used) < 400
    chain = " ".join(link["function"] for link in report["roots"][0]["chain"])
    assert re.search("midge_service_run .*kModelCalls.* midge::InvokeFor .*Binding", chain)
