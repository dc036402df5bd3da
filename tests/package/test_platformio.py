"""PlatformIO builds the repository as a library, on a small platform for the emulated board."""

import json
import os
import sys

import pytest

from support import assert_matches
from support.consumer import (
    CORE_FLAGS,
    LINK_FLAGS,
    LINKER_SCRIPT,
    MAIN,
    copy_board,
    outputs_of,
    succeed,
    write_files,
)
from support.paths import ROOT

REQUIREMENTS = "platformio==6.2.0", "SCons==4.11.1"
SCONS_PACKAGE = {"name": "tool-scons", "version": "4.41101.0"}

# Like most real platforms, it asks for a standard that is too old.
BUILDER = f"""
from SCons.Script import Default, DefaultEnvironment

env = DefaultEnvironment()
env.Replace(
    **{{name: "arm-none-eabi-" + tool
       for name, tool in dict(AR="ar", CC="gcc", CXX="g++", RANLIB="ranlib").items()}},
    PROGSUFFIX=".elf",
    CCFLAGS="{CORE_FLAGS} -Os".split(),
    CXXFLAGS=["-std=gnu++11", "-fno-exceptions"],
    LINKFLAGS="{CORE_FLAGS} {LINK_FLAGS} -Lsrc -T{LINKER_SCRIPT}".split(),
)
Default(env.BuildProgram())
"""

PROJECT = """
[env:m4]
platform = symlink://{platform}
lib_deps = symlink://{root}
build_unflags = -std=gnu++11
build_flags = -std=gnu++17
"""


@pytest.fixture
def platformio(tmp_path):
    """Runs PlatformIO with no network: SCons comes from pip, in the guise of its own package."""
    succeed(sys.executable, "-m", "pip", "install", "--target", tmp_path / "site", *REQUIREMENTS)
    spec = {"owner": "platformio", "name": "tool-scons"}
    write_files(
        tmp_path / "core" / "packages" / "tool-scons",
        {
            "scons.py": "import SCons.Script\nSCons.Script.main()\n",
            "package.json": json.dumps(SCONS_PACKAGE),
            ".piopm": json.dumps(SCONS_PACKAGE | {"type": "tool", "spec": spec}),
        },
    )
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "PLATFORMIO_CORE_DIR": str(tmp_path / "core"),
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "No",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
    }
    return lambda *words: succeed(sys.executable, "-m", "platformio", *words, env=environment)


@pytest.mark.slow
def test_a_project_gives_the_right_answer(platformio, midge, dense, tmp_path):
    platform, project = tmp_path / "platform", tmp_path / "project"
    manifest = {"name": "emulated", "title": "Emulated", "version": "1.0.0"}
    write_files(platform, {"platform.json": json.dumps(manifest), "builder/main.py": BUILDER})
    write_files(
        project,
        {
            "platformio.ini": PROJECT.format(platform=platform, root=ROOT),
            "src/main.cpp": '#include "tensorflow/lite/micro/micro_interpreter.h"\n' + MAIN,
        },
    )
    copy_board(project / "src")
    model = midge.write("net.tflite", dense.model)
    midge("embed", model, "--target", "cortex-m4", "-o", project / "src")

    platformio("run", "--project-dir", project)
    elf = project / ".pio" / "build" / "m4" / "program.elf"
    assert_matches(outputs_of(elf, dense.inputs, dense.expected), dense.expected)
