"""A user's firmware: a project that runs one model, named `net`, on an emulated board."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from support.builder import Array
from support.builds import build_in_preset
from support.emulator import Firmware, run_program
from support.paths import MIDGE, ROOT

CORE_FLAGS = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16"
LINK_FLAGS = "--specs=nano.specs -nostartfiles -Wl,--gc-sections"
LINKER_SCRIPT = "mps2-an386.ld"
TOOLCHAIN = ROOT / "cmake" / "toolchains" / "arm-none-eabi.cmake"

# It runs a step for as long as the file "inputs" lasts.
APPLICATION = """
#include "board.h"
#include "net.h"

alignas(16) static uint8_t arena[NET_ARENA_BYTES];
static net_instance net;

static int RunNet() {
  if (net_init(&net, arena, sizeof arena).code != MIDGE_OK) return 1;
  const board::File inputs = board::File::ForReading("inputs");
  const board::File outputs = board::File::ForWriting("outputs");
  for (;;) {
    for (size_t k = 0; k < NET_INPUT_COUNT; ++k) {
      if (!inputs.Read(net_input(&net, k).data, net_input(&net, k).bytes)) return 0;
    }
    if (net_invoke(&net).code != MIDGE_OK) return 2;
    for (size_t k = 0; k < NET_OUTPUT_COUNT; ++k) {
      outputs.Write(net_output(&net, k).data, net_output(&net, k).bytes);
    }
  }
}
"""
MAIN = APPLICATION + "int main() { return RunNet(); }\n"

_PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(firmware CXX)
{get_midge}
add_executable(firmware main.cc board/board.cc board/cortex_m.cc)
target_include_directories(firmware PRIVATE board)
target_compile_options(firmware PRIVATE -fno-exceptions)
target_link_options(firmware PRIVATE {link_flags} -L${{CMAKE_SOURCE_DIR}}/board -T{script})
{add_model}
"""

# Stands the preset's archive in for the library's sources, which take a minute to compile.
_SHARED_LIBRARY = """
set_property(TARGET midge PROPERTY SOURCES "{root}/src/model/types.cc")
target_link_libraries(midge INTERFACE "{archive}")
"""


def succeed(*command: str | Path, **options: Any) -> str:
    """All that the command printed."""
    run = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert run.returncode == 0, run.stdout
    return str(run.stdout)


def write_files(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def copy_board(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("board.h", "board.cc", "cortex_m.cc", "sections.ld", LINKER_SCRIPT):
        shutil.copy(ROOT / "boards" / name, folder)


def outputs_of(elf: Path, inputs: Sequence[Array], like: Sequence[Array]) -> list[Array]:
    """Runs a firmware of APPLICATION. Arrays have a leading axis of steps, as has `like`."""
    steps = range(len(inputs[0]))
    (elf.parent / "inputs").write_bytes(b"".join(x[k].tobytes() for k in steps for x in inputs))
    run = run_program(Firmware(elf, "cortex-m4", 0), elf.parent)
    assert run.returncode == 0, run.stdout + run.stderr
    layout = np.dtype([(str(k), y.dtype, y.shape[1:]) for k, y in enumerate(like)])
    records = np.fromfile(elf.parent / "outputs", layout)
    return [records[str(k)] for k in range(len(like))]


class Consumer:
    """A CMake project for the Cortex-M4. Put its model in `self.model`."""

    def __init__(
        self, folder: Path, get_midge: str = f'add_subdirectory("{ROOT}" midge)', *options: str
    ) -> None:
        self.folder = folder
        self.binary_folder = folder / "build"
        self.model = folder / "net.tflite"
        self._get_midge = get_midge
        self._options = options or (f"-DMIDGE_COMMAND={MIDGE.resolve()}",)
        copy_board(folder / "board")
        (folder / "main.cc").write_text(MAIN)

    def share_library(self) -> None:
        archive = build_in_preset("cortex-m4", "midge") / "libmidge.a"
        self._get_midge += _SHARED_LIBRARY.format(root=ROOT, archive=archive)

    def configuration(self, add_model: str, core_flags: str = CORE_FLAGS) -> list[str | Path]:
        """Writes the project, and returns the command that configures it."""
        (self.folder / "CMakeLists.txt").write_text(
            _PROJECT.format(
                get_midge=self._get_midge,
                link_flags=LINK_FLAGS,
                script=LINKER_SCRIPT,
                add_model=add_model,
            )
        )
        return [
            *("cmake", "-G", "Ninja", "-S", self.folder, "-B", self.binary_folder),
            *("--toolchain", TOOLCHAIN, "-DCMAKE_BUILD_TYPE=MinSizeRel"),
            f"-DCMAKE_CXX_FLAGS={core_flags}",
            *self._options,
        ]

    def configure(self, mode: str) -> str:
        return succeed(*self.configuration(f"midge_add_model(firmware net.tflite MODE {mode})"))

    def build(self) -> str:
        return succeed("cmake", "--build", self.binary_folder)

    def run(self, inputs: Sequence[Array], like: Sequence[Array]) -> list[Array]:
        return outputs_of(self.binary_folder / "firmware", inputs, like)
