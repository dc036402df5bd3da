"""vww in two memories, each too small for its activations, on the emulated Cortex-M4."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import run_tflm
from support.emulator import Firmware, build_program, run_program
from support.paths import ROOT

HERE = Path(__file__).parent
FAST, SLOW = 16 * 1024, 37 * 1024
M4 = ["--target", "cortex-m4"]


@pytest.fixture(params=["ours", pytest.param("vww", marks=pytest.mark.slow)])
def vww(request, network, midge):
    """Writes the model and an input, and gives TFLM's output."""
    model = network(request.param)
    (midge.folder / "net.tflite").write_bytes(model)
    (midge.folder / "model.bin").write_bytes(struct.pack("<I", len(model)) + model)
    picture = np.random.default_rng(0).integers(-128, 128, (1, 1, 96, 96, 3), np.int8)
    picture.tofile(midge.folder / "input.bin")
    return run_tflm(model, [picture])[0].tobytes()


def test_interpreted(vww, midge):
    plan = midge.json("plan", "net.tflite", *M4, "--regions", FAST, SLOW)
    assert plan["parts"]["activations"] > SLOW and plan["with_regions"]["left_over_bytes"] == 0

    sources = [HERE / "regions_main.cc", HERE / "files.cc"]
    run = run_program(build_program(sources, "cortex-m4", midge.folder / "main.elf"), midge.folder)
    assert run.returncode == 0, run.stdout
    fast, slow, arena, fast_scratch, slow_scratch = map(int, run.stdout.split())
    assert [fast, slow] == plan["with_regions"]["region_bytes"]
    assert arena == plan["with_regions"]["arena_bytes"]
    assert fast_scratch >= 13 and slow_scratch == 0
    assert (midge.folder / "output.bin").read_bytes() == vww


def test_compiled_and_placed_by_the_snippets(vww, midge):
    whole = midge.json("plan", "net.tflite", *M4, "--mode", "compile")
    slow = min(SLOW, whole["arena_bytes"] - 256)
    midge("compile", "net.tflite", *M4, "--regions", FAST, slow, "-o", "net")

    flags = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -Os -ffunction-sections -fdata-sections"
    gcc = ["arm-none-eabi-gcc", *flags.split(), "-fno-exceptions", "-Wall", "-Wextra", "-Werror"]
    includes = [f"-{kind}{ROOT / folder}" for kind in "IL" for folder in ("include", "boards")]
    sources = [HERE / "placed_main.c", HERE / "files.cc", *midge.folder.glob("net/**/*.cc")]
    sources += [ROOT / "boards" / name for name in ("board.cc", "cortex_m.cc")]
    link = ["-T", HERE / "placed.ld", "-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections"]
    elf = midge.folder / "main.elf"
    subprocess.run(
        [*gcc, *includes, "-Inet", *sources, *link, "-o", elf], cwd=midge.folder, check=True
    )

    listing = subprocess.check_output(["arm-none-eabi-nm", "-C", elf], text=True).splitlines()
    megabyte = {line[11:].split("(")[0].split("::")[-1]: int(line[:3], 16) for line in listing}
    placed = {name: megabyte[name] for name in ("fast", "slow", "net_weights", "MultiplyPair")}
    assert placed == {"fast": 0x201, "slow": 0x202, "net_weights": 0x002, "MultiplyPair": 0x200}
    assert run_program(Firmware(elf, "cortex-m4", 0), midge.folder).returncode == 0
    assert (midge.folder / "output.bin").read_bytes() == vww


def test_what_fits_in_no_region_is_named(vww, midge):
    text = midge("plan", "net.tflite", *M4, "--regions", "28K", "28K").stdout
    assert "36,864 of activations that fit in no region" in text
