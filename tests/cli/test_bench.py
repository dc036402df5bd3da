"""What `midge bench` measures, and how it builds its firmware."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cli.models import loop_while_input, passthrough, two_dense_layers
from support.builder import Model, Quant
from support.emulator import TARGETS
from support.paths import ROOT

METER = ROOT.parent / "shared" / "meter" / "meter"
DEMO_MODEL = ROOT / "examples" / "demo" / "fashion.tflite"
MODELLED = ("cortex-m0plus", "cortex-m4", "cortex-m55")
M4 = ("--target", "cortex-m4")


@pytest.fixture
def model(midge):
    return midge.write("model.tflite", two_dense_layers())


@pytest.mark.parametrize("target", TARGETS)
def test_rows_add_up_to_the_whole(midge, model, target):
    report = midge.json("bench", model, "--target", target)
    rows = report["operators"]
    assert [row["name"] for row in rows] == ["FULLY_CONNECTED", "RESHAPE", "FULLY_CONNECTED"]
    assert [row["macs"] for row in rows] == [64 * 32, 0, 32 * 4]
    assert rows[0]["input_shapes"] == [[1, 64], [32, 64]] and rows[0]["output_shapes"] == [[1, 32]]
    assert (rows[1]["kernel"], rows[1]["instructions"]) == ("", 0)
    assert sum(row["share"] for row in rows) == pytest.approx(1)
    total = sum(row["instructions"] for row in rows)
    # The whole also has the entry checks, and the copy of its status, which RV32 makes by bytes.
    assert total == pytest.approx(report["invoke_instructions"], abs=300)

    assert (report["invoke_cycles"] is not None) == (target in MODELLED)
    assert report["model_bytes"] == (midge.folder / model).stat().st_size
    assert report["arena_bytes"] == midge.json("plan", model, "--target", target)["arena_bytes"]
    assert 100 < report["stack_bytes"] < 1024


def test_host_reports_time_and_no_cycles(midge, model):
    report = midge.json("bench", model)
    assert report["invoke_cycles"] is None and report["code_bytes"] is None
    assert isinstance(report["invoke_nanoseconds"], int)
    assert all(row["kernel"] == "simd::DenseInt8" for row in report["operators"] if row["macs"])


def test_text_agrees_with_json(midge, model):
    report, text = midge.json("bench", model, *M4), midge("bench", model, *M4).stdout
    assert f"{report['invoke_cycles']:,}  modelled cycles" in text
    first = report["operators"][0]
    assert re.search(
        f"{first['kernel']} +{first['cycles']:,} .* {first['cycles_per_mac']:.2f}", text
    )


@pytest.mark.skipif(not METER.exists(), reason="there is no ../shared/meter")
@pytest.mark.parametrize("target", [*MODELLED, "rv32imc"])
def test_totals_agree_with_the_reference_meter(midge, target):
    report = midge.json("bench", DEMO_MODEL, "--target", target, "--save-firmware", "f.elf")
    lines = subprocess.run(
        [METER, target, "f.elf"], cwd=midge.folder, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    for phase, line in zip(["init", "invoke"], lines, strict=True):
        for unit, number in [pair.split("=") for pair in line.split()[1:]]:
            assert report[f"{phase}_{unit}"] == pytest.approx(int(number), rel=0.01)


def test_firmware_holds_only_the_models_forms(midge, model):
    report = midge.json("bench", model, *M4, "--save-firmware", "f.elf")

    def tool(name):
        return subprocess.check_output([f"arm-none-eabi-{name}", midge.folder / "f.elf"], text=True)

    assert set(re.findall(r"midge_op_(\w+)", tool("nm"))) == {"FullyConnectedInt8", "ReshapeAny"}
    text_bytes, data_bytes = map(int, tool("size").splitlines()[1].split()[:2])
    empty_firmware = text_bytes + data_bytes - report["code_bytes"] - report["model_bytes"]
    assert 0 < empty_firmware < 1500


def test_flags_a_heavy_portable_kernel(midge):
    model = Model()
    inputs = [model.input([1, 3, 3, 3, 2]), np.ones((2, 2, 2, 2, 3), np.float32)]
    strides = {"stride_d": 1, "stride_h": 1, "stride_w": 1}
    model.op("CONV_3D", inputs, model.tensor([1, 2, 2, 2, 3]), padding="VALID", **strides)
    path = midge.write("model.tflite", model)
    assert midge.json("bench", path, *M4)["operators"][0]["fallback"]
    assert "fell back to a portable kernel" in midge("bench", path, *M4).stdout
    assert not midge.json("bench", path)["operators"][0]["fallback"]


def test_a_tuned_kernel_is_not_flagged(midge, model):
    first = midge.json("bench", model, *M4)["operators"][0]
    assert first["kernel"].startswith("dsp::") and not first["fallback"]


def test_uses_the_given_input(midge):
    bench = ["bench", midge.write("model.tflite", loop_while_input()), *M4, "--max-loop-turns", "9"]
    midge(*bench, "--input", midge.write("in.npy", np.array([[False], [True]])))
    midge.refusal(*bench, "--input", midge.write("in.npy", np.array([[True], [False]])))


def test_stops_a_run_at_the_timeout(midge):
    arguments = midge.run_arguments(loop_while_input(), np.array([True]))
    message = midge.refusal(*arguments, *M4, "--max-loop-turns", 2**31 - 1, "--timeout", 1)
    assert "--timeout" in message


def test_reports_a_bad_compiler_flag(midge, model):
    assert "-fno-such-flag" in midge.refusal("bench", model, *M4, "--cflags", "-fno-such-flag")


@pytest.mark.slow
def test_concurrent_runs_share_a_new_cache(midge, model, tmp_path):
    cache = tmp_path / "cache, new"
    midge.environment["XDG_CACHE_HOME"] = str(cache)
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: midge.json("bench", model, *M4), range(3)))
    assert reports[0] == reports[1] == reports[2]

    def products():
        return {path: path.stat().st_ino for path in cache.rglob("?" * 32)}

    before = products()
    midge("bench", midge.write("other.tflite", passthrough([4], "int8", Quant(1))), *M4)
    after = products()
    assert before.items() < after.items() and len(after) == len(before) + 1  # Its resolver.

    for path in after:
        path.write_bytes(b"")
    assert midge.json("bench", model, *M4) == reports[0]
