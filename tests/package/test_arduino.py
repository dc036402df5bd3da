"""`midge arduino`, and a sketch built by Arduino's builder on a core for the emulated board."""

import re
import subprocess
from collections import Counter

import pytest

from support import assert_matches
from support.consumer import (
    APPLICATION,
    CORE_FLAGS,
    LINK_FLAGS,
    LINKER_SCRIPT,
    copy_board,
    outputs_of,
    succeed,
    write_files,
)

LIBRARY = "libraries/Midge"

# With the macros that every real core defines, and that break careless headers.
ARDUINO_H = """
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((x) >= 0 ? (long)((x) + 0.5) : (long)((x) - 0.5))
#define bit(b) (1UL << (b))
#define INPUT 0
#define OUTPUT 1
#define DEFAULT 1
void setup();
void loop();
"""

COMPILE = f"arm-none-eabi-g++ {CORE_FLAGS} -std=gnu++17 -Os -fno-exceptions -fno-rtti"
PLATFORM = f"""
name=Emulated
version=1.0.0
recipe.cpp.o.pattern={COMPILE} -c -MMD -ffunction-sections -fdata-sections {{includes}} \
"{{source_file}}" -o "{{object_file}}"
recipe.preproc.macros={COMPILE} -w -x c++ -E -CC {{includes}} "{{source_file}}" \
-o "{{preprocessed_file_path}}"
recipe.ar.pattern=arm-none-eabi-ar rcs "{{archive_file_path}}" "{{object_file}}"
recipe.c.combine.pattern=arm-none-eabi-g++ {CORE_FLAGS} {LINK_FLAGS} "-L{{build.core.path}}" \
-T{LINKER_SCRIPT} -o "{{build.path}}/firmware.elf" {{object_files}} \
-Wl,--whole-archive "{{archive_file_path}}" -Wl,--no-whole-archive
"""


@pytest.fixture
def sources(midge):
    midge("arduino", "-o", LIBRARY)
    return midge.folder / LIBRARY / "src"


def test_the_layout_needs_only_src_on_the_path(sources):
    files = [path for path in sources.rglob("*") if path.is_file()]
    assert not [path for path in files if path.suffix == ".cc"]
    assert max(Counter(path.name for path in files if path.suffix == ".cpp").values()) == 1
    for path in files:
        unconditional = re.sub(r"^#if[^n].*?^#endif", "", path.read_text(), flags=re.M | re.S)
        for name in re.findall(r'^#include "(.*?)"', unconditional, re.M):
            assert (sources / name).exists() or (path.parent / name).exists(), (path, name)


def test_the_headers_suit_a_sketch(sources):
    includes = ["Midge.h", "TensorFlowLite.h", "tensorflow/lite/micro/micro_interpreter.h"]
    includes += [f"midge/{path.name}" for path in (sources / "midge").glob("*.h*")]
    sketch = ARDUINO_H + "".join(f"#include <{name}>\n" for name in includes)
    command = [*COMPILE.split(), "-fsyntax-only", "-I", sources, "-x", "c++", "-"]
    succeed(*command, input=sketch)
    older = subprocess.run(
        [*command, "-std=gnu++14", "-Wfatal-errors"], input=sketch, capture_output=True, text=True
    )
    assert "Midge needs C++17" in older.stderr


def test_an_update_removes_only_its_own_old_files(midge, sources):
    header = (sources / "Midge.h").read_text()
    write_files(sources, {"ops/gone.cpp": header, "ops/mine.cpp": "// Mine.\n"})
    midge("arduino", "-o", LIBRARY + "/")
    assert not (sources / "ops/gone.cpp").exists() and (sources / "ops/mine.cpp").exists()
    assert (sources / "Midge.h").exists()

    write_files(sources.parent, {"library.properties": "name=Another\n"})
    assert "--force" in midge.refusal("arduino", "-o", LIBRARY)


@pytest.mark.slow
def test_a_sketch_gives_the_right_answer(midge, dense, tmp_path):
    platform = tmp_path / "hardware" / "test" / "arm"
    core = platform / "cores" / "board"
    copy_board(core)
    for source in core.glob("*.cc"):
        source.rename(source.with_suffix(".cpp"))
    write_files(
        core, {"Arduino.h": ARDUINO_H, "main.cpp": "void setup();\nint main() { setup(); }\n"}
    )
    write_files(
        platform, {"platform.txt": PLATFORM, "boards.txt": "m4.name=M4\nm4.build.core=board\n"}
    )

    sketch = tmp_path / "sketch"
    midge("arduino", "-o", tmp_path / LIBRARY)
    midge("embed", midge.write("net.tflite", dense.model), "--target", "cortex-m4", "-o", sketch)
    # This builder is the 1.8 IDE's.
    (sketch / "net.cc").rename(sketch / "net.cpp")
    ending = "void setup() { board::Exit(RunNet()); }\nvoid loop() {}\n"
    write_files(sketch, {"sketch.ino": f"#include <Midge.h>\n{APPLICATION}{ending}"})

    (tmp_path / "build").mkdir()
    succeed(
        *("arduino-builder", "-fqbn", "test:arm:m4", "-build-path", tmp_path / "build"),
        *("-hardware", "/usr/share/arduino-builder", "-hardware", tmp_path / "hardware"),
        *("-tools", platform, "-libraries", tmp_path / "libraries", sketch / "sketch.ino"),
    )
    found = outputs_of(tmp_path / "build" / "firmware.elf", dense.inputs, dense.expected)
    assert_matches(found, dense.expected)
