"""The examples of docs/rtos.md build and give the right scores, and its CMake targets exist."""

import json
import re
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

from service.programs import FLAGS, link
from support import Model, Quant, run_tflm
from support.paths import ROOT


def classifier(rng):
    """It takes several slices of 50,000 cycles."""
    m = Model()
    x = m.input([1, 256], "int8", Quant(0.05))
    for units, scale in (256, 0.5), (4, 0.5):
        values = rng.integers(-127, 128, (units, x.shape[1]))
        weights = m.constant(values, "int8", Quant(0.0002 if units == 4 else 0.005))
        x = m.op("FULLY_CONNECTED", [x, weights, None], m.tensor([1, units], "int8", Quant(scale)))
    m.op("SOFTMAX", [x], m.tensor([1, 4], "int8", Quant(1 / 256, -128)), beta=0.1)
    return m


def test_the_examples(tmp_path):
    page = (ROOT / "docs" / "rtos.md").read_text()
    built = []
    for language, code in re.findall(r"```(c|cpp)\n(.*?)```", page, re.S):
        name = re.match(r"/[/*] (\w+\.cc?)\b", code)[1]
        if "<FreeRTOS.h>" in code:
            continue
        (tmp_path / name).write_text(code)
        if language == "c":
            subprocess.run(["cc", "-std=c11", *FLAGS, "-c", name], cwd=tmp_path, check=True)
        built.append(name.replace(".c", ".o") if language == "c" else name)
    program = link(tmp_path, Path(__file__).with_name("examples_main.cc"), *built)

    rng = np.random.default_rng(0)
    model, features = bytes(classifier(rng)), rng.integers(-128, 128, (1, 1, 256), np.int8)
    scores = run_tflm(model, [features])[0].ravel()
    assert len(set(scores)) > 2 and scores[0] != 0, "the model shows nothing"
    given = features.tobytes() + scores.tobytes() + struct.pack("<I", zlib.crc32(model)) + model
    printed = subprocess.check_output([program], input=given, timeout=60).decode().splitlines()
    working = ["sliced", "locked", "waited", "callback", "swapped", "window", "frame"]
    expected = dict.fromkeys(working, str(scores[0])) | {"cancelled": "-1000", "damaged": "-1000"}
    assert dict(map(str.split, printed)) == expected


@pytest.fixture(scope="module")
def compile_commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firmware")
    (folder / "main.cc").write_text("int main() {}")
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(firmware CXX)
        set(MIDGE_CMSIS_RTOS2_TARGET my_rtx)
        add_subdirectory("{ROOT}" midge)
        foreach(kernel freertos_kernel my_rtx)
          add_library(${{kernel}} INTERFACE)
          target_compile_definitions(${{kernel}} INTERFACE FROM_${{kernel}})
        endforeach()
        add_executable(firmware main.cc)
        target_link_libraries(firmware midge::freertos midge::cmsis_rtos2 midge::posix)
    """)
    configure = ["cmake", "-GNinja", "-Bbuild", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    subprocess.run(configure, cwd=folder, check=True)
    return json.loads((folder / "build" / "compile_commands.json").read_text())


@pytest.mark.parametrize(
    "port, kernel", [("freertos", "freertos_kernel"), ("cmsis_rtos2", "my_rtx")]
)
def test_a_port_is_built_once_and_with_its_kernel(compile_commands, port, kernel):
    (chosen,) = [c for c in compile_commands if f"-DMIDGE_PORT_{port.upper()} " in c["command"]]
    assert chosen["file"].endswith(f"ports/{port}.cc")
    assert f"-DFROM_{kernel} " in chosen["command"]
