"""`midge bench --emit` writes a folder that builds with no checkout, and checks its outputs."""

import re
import subprocess
from pathlib import Path

import pytest

from cli.models import two_dense_layers
from support.emulator import Firmware, run_program
from support.paths import ROOT

APPLICATION = """
cmake_minimum_required(VERSION 3.21)
project(application CXX)
add_subdirectory(emitted)
add_executable(application {main} {boards}/board.cc {boards}/cortex_m.cc)
target_include_directories(application PRIVATE {boards})
target_link_libraries(application PRIVATE midge_self_test m)
target_link_options(application PRIVATE -nostartfiles --specs=nano.specs -L{boards} -Tmps2-an386.ld
                    -Wl,--gc-sections)
"""


def build_and_run(folder):
    main = Path(__file__).with_name("self_test_main.cc")
    (folder / "CMakeLists.txt").write_text(APPLICATION.format(main=main, boards=ROOT / "boards"))
    configure = [
        *("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_SYSTEM_NAME=Generic"),
        *(
            "-DCMAKE_CXX_COMPILER=arm-none-eabi-gcc",
            "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        ),
        "-DCMAKE_CXX_FLAGS=-mcpu=cortex-m4 -mfloat-abi=hard -fno-exceptions -Os",
    ]
    for command in (configure, ["cmake", "--build", "build"]):
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
    return run_program(Firmware(folder / "build" / "application", "cortex-m4", 0), folder)


@pytest.mark.parametrize("mode", ["compile", "interpret"])
def test_passes_and_can_fail(midge, tmp_path, mode):
    model = midge.write("model.tflite", two_dense_layers())
    midge("bench", model, "--target", "cortex-m4", "--mode", mode, "--emit", tmp_path / "emitted")

    run = build_and_run(tmp_path)
    assert (run.returncode, run.stdout.count("PASS")) == (0, 2), run.stdout
    assert run.stdout.startswith("The timer did not advance")  # QEMU has no DWT.
    assert re.findall(r"node (\d) FULLY_CONNECTED dsp::\w+: 1\n", run.stdout) == ["0", "2"]
    assert "invoke: 1\n" in run.stdout

    data = tmp_path / "emitted" / "generated" / "self_test_data.cc"
    data.write_text(data.read_text().replace("kExpected[] = {", "kExpected[] = {1 ^"))
    run = build_and_run(tmp_path)
    assert run.returncode == 2 and "FAIL: output 0 differs" in run.stdout


def test_replaces_only_its_own_files(midge):
    bench = ["bench", midge.write("model.tflite", two_dense_layers()), "--emit", "out"]
    midge(*bench)
    midge(*bench)
    midge.write("out/CMakeLists.txt", b"project(mine)\n")
    assert "out/CMakeLists.txt exists" in midge.refusal(*bench)
