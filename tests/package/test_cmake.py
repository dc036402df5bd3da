"""A firmware's CMake project, built for the Cortex-M4 and run."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import yaml

from cli.models import passthrough, two_dense_layers
from support import assert_matches
from support.consumer import CORE_FLAGS, Consumer, succeed
from support.paths import MIDGE, ROOT

# A cross-build that looked for any of these would fail.
NO_HOST_LIBRARIES = [
    f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CLI11", "fmt", "hwy", "Threads")
]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed here")
    succeed("cmake", "--install", MIDGE.parent, "--prefix", folder)
    return folder


@pytest.fixture
def consumer_for(tmp_path, request):
    def make(way):
        folder = tmp_path / "firmware"
        if way == "find_package":
            where = f"-DCMAKE_PREFIX_PATH={request.getfixturevalue('prefix')}"
            return Consumer(folder, "find_package(midge 0.1 REQUIRED)", where, *NO_HOST_LIBRARIES)
        lines = {
            "add_subdirectory": f'add_subdirectory("{ROOT}" midge)',
            "FetchContent": "include(FetchContent)\n"
            f'FetchContent_Declare(midge GIT_REPOSITORY "file://{ROOT}" GIT_TAG HEAD)\n'
            "FetchContent_MakeAvailable(midge)",
        }
        command = f"-DMIDGE_COMMAND={MIDGE.resolve()}"
        return Consumer(folder, lines[way], command, *NO_HOST_LIBRARIES)

    return make


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "mode"), [("FetchContent", "compile"), ("find_package", "interpret")]
)
def test_gives_the_right_answer(consumer_for, dense, way, mode):
    consumer = consumer_for(way)
    consumer.model.write_bytes(dense.model)
    consumer.configure(mode)
    consumer.build()
    assert_matches(consumer.run(dense.inputs, dense.expected), dense.expected)


@pytest.mark.parametrize(
    ("way", "mode"), [("add_subdirectory", "interpret"), ("find_package", "compile")]
)
def test_follows_a_change_of_model(consumer_for, dense, way, mode):
    consumer = consumer_for(way)
    if mode == "interpret":
        consumer.share_library()
    consumer.model.write_bytes(bytes(passthrough([3], "int8")))
    consumer.configure(mode)
    consumer.build()
    values = [np.int8([[1, 2, 3]])]
    assert_matches(consumer.run(values, values), values)

    consumer.model.touch()
    assert "Building" not in consumer.build()

    consumer.model.write_bytes(b"no model")
    for _ in range(2):
        failed = subprocess.run(["cmake", "--build", consumer.binary_folder], capture_output=True)
        assert failed.returncode != 0 and b"net.tflite" in failed.stderr

    # This one needs other kernels.
    consumer.model.write_bytes(dense.model)
    consumer.build()
    assert_matches(consumer.run(dense.inputs, dense.expected), dense.expected)


def test_each_model_is_made_for_its_targets_core(consumer_for):
    cores = {
        "m0": ("-mcpu=cortex-m0 -mthumb", "cortex-m0plus"),
        "m3": ("-mcpu=cortex-m3 -mthumb", "cortex-m0plus"),
        "m33": ('"SHELL:-mthumb -mcpu=cortex-m33"', "cortex-m4"),
        "aligned": (f"{CORE_FLAGS} -mno-unaligned-access", "cortex-m0plus"),
        "m55": ("-mcpu=cortex-m55 -mfloat-abi=hard", "cortex-m55"),
    }
    lines = ["midge_add_model(named net.tflite MODE compile TARGET rv32imc NAME other)"]
    for name, (flags, _) in cores.items():
        lines += [
            f"add_library({name}_flags INTERFACE)",
            f"target_compile_options({name}_flags INTERFACE {flags})",
            f"add_library({name} STATIC)",
            f"target_link_libraries({name} {name}_flags)",
            f"midge_add_model({name} net.tflite MODE compile)",
        ]
    consumer = consumer_for("add_subdirectory")
    consumer.model.write_bytes(bytes(passthrough([3], "int8")))
    succeed(*consumer.configuration("\n".join(lines), core_flags=""))

    def made_for(header):
        return re.search(r" for (\S+)\. ", (consumer.binary_folder / header).read_text())[1]

    assert made_for("midge_models/named/other.h") == "rv32imc"
    for name, (_, target) in cores.items():
        assert made_for(f"midge_models/{name}/net.h") == target, name


@pytest.mark.slow
def test_a_c_project_with_two_models_in_a_folder_with_an_odd_name(tmp_path):
    folder = tmp_path / "my [odd] project"
    folder.mkdir()
    (folder / "first model.tflite").write_bytes(bytes(two_dense_layers()))
    (folder / "second.tflite").write_bytes(bytes(passthrough([3], "int8")))
    (folder / "main.c").write_text(
        '#include "first_model.h"\n#include "second.h"\n'
        "static _Alignas(16) char a[FIRST_MODEL_ARENA_BYTES], b[SECOND_ARENA_BYTES];\n"
        "static first_model_instance first; static second_instance second;\n"
        "int main(void) { return first_model_init(&first, a, sizeof a).code ||\n"
        "  second_init(&second, b, sizeof b).code || second_invoke(&second).code; }\n"
    )
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nfind_package(midge 0.1 REQUIRED)\n"
        "add_executable(app main.c)\n"
        'midge_add_model(app "first model.tflite" MODE compile OPTIONS --optimize ram)\n'
        "midge_add_model(app second.tflite MODE compile)\n"
    )
    options = f"-Dmidge_DIR={ROOT}/cmake", f"-DMIDGE_COMMAND={MIDGE.resolve()}"
    succeed("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *options)
    succeed("cmake", "--build", folder / "build")
    succeed(folder / "build" / "app")


def failure_of(*command, **options):
    """The message, with CMake's line breaks undone."""
    run = subprocess.run(command, capture_output=True, text=True, **options)
    assert run.returncode != 0, run.stdout
    return " ".join(run.stderr.split())


def test_a_mistake_gets_its_remedy(consumer_for):
    consumer = consumer_for("add_subdirectory")
    consumer.model.write_bytes(bytes(passthrough([3], "int8")))
    older = consumer.folder / "older"
    older.write_text("#!/bin/sh\necho midge 0.0.1\n")
    older.chmod(0o755)
    add = "midge_add_model(firmware net.tflite MODE compile {})"
    mistakes = {
        "midge_add_model(firmware net.tflite MODE fast)": "interpret or compile, not fast",
        "midge_add_model(firmware absent.tflite)": "no file .*absent.tflite",
        add.format("CORE m4"): "NAME, TARGET and OPTIONS",
        add.format("TARGET m4"): "cortex-m4",
        add.format(""): "cannot tell which core .* TARGET cortex-m4",
        "\n".join([add.format("TARGET host")] * 2): "another NAME",
        f"set(MIDGE_COMMAND absent)\n{add.format('')}": "pip install .* MIDGE_COMMAND",
        f'set(MIDGE_COMMAND "{older}")\n{add.format("")}': "needs release .* is 0.0.1",
    }
    for lines, words in mistakes.items():
        assert re.search(words, failure_of(*consumer.configuration(lines, core_flags="")))


def test_find_package_takes_any_earlier_version(tmp_path, midge):
    version = midge("--version").stdout.split()[1]
    requests = {"0.0.1": 1, "999": 0, f"{version} EXACT": 1, "0.0.1 EXACT": 0, "0.0.1...0.0.2": 0}
    requests |= {f"0.0.1...{version}": 1, f"0.0.1...<{version}": 0}
    # With these two, the package has nothing to add.
    lines = ["cmake_minimum_required(VERSION 3.21)", "project(app NONE)"]
    lines += ["add_library(midge::midge INTERFACE IMPORTED)", "set(CMAKE_CXX_COMPILER_LOADED 1)"]
    for request in requests:
        lines += [
            f'find_package(midge {request} QUIET PATHS "{ROOT}/cmake" NO_DEFAULT_PATH)',
            'message("found ${midge_FOUND}")',
        ]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    printed = succeed("cmake", "-S", tmp_path, "-B", tmp_path / "build")
    assert list(map(int, re.findall(r"^found (\d)", printed, re.M))) == list(requests.values())


def test_missing_libraries_give_the_line_that_installs_them(tmp_path):
    message = failure_of(
        *("cmake", "-S", ROOT, "-B", tmp_path, "-DMIDGE_BUILD_PYTHON=ON"),
        f"-DCMAKE_FIND_ROOT_PATH={tmp_path}",
        *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")),
    )
    named = re.search(r"sudo apt install ((?:\S+-dev ?)+)", message)[1].split()
    installed = (ROOT / "tools" / "install-packages").read_text().split()
    assert {"libfmt-dev", "libsndfile1-dev", "python3-dev"} <= set(named) <= set(installed)


@pytest.mark.parametrize(
    ("preset", "package"), [("release", "g++"), ("cortex-m4", "gcc-arm-none-eabi")]
)
def test_a_missing_compiler_gives_the_line_that_installs_it(tmp_path, preset, package):
    environment = {name: value for name, value in os.environ.items() if name != "CXX"}
    message = failure_of(
        *(shutil.which("cmake"), "--preset", preset, "-B", tmp_path),
        *(
            f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}",
            "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF",
        ),
        cwd=ROOT,
        env=environment | {"PATH": str(tmp_path)},
    )
    assert f"sudo apt install {package}" in message


def test_every_manifest_has_the_commands_version(prefix, midge):
    folder = prefix / "share" / "midge"
    version = midge("--version").stdout.split()[1]
    assert json.loads((folder / "library.json").read_text())["version"] == version
    assert yaml.safe_load((folder / "idf_component.yml").read_text())["version"] == version
    for path in yaml.safe_load((folder / "zephyr" / "module.yml").read_text())["build"].values():
        assert (folder / path).exists()
