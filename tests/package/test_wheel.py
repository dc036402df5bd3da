"""What pip installs works with no checkout. With ccache, it reuses the release build."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from support import assert_matches
from support.consumer import Consumer, succeed
from support.paths import ROOT

pytestmark = pytest.mark.slow

SCRIPT = """
import importlib.resources
import midge
import numpy as np

assert (importlib.resources.files("midge") / "py.typed").is_file()
np.save("from_python.npy", midge.Model("net.tflite").run(np.load("input.npy"))[0])
"""


def make_checkout(folder):
    """A repository of the working tree as it is now."""
    listed = succeed("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listed.split("\0")):
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name, follow_symlinks=False)
    author = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    for command in ["init"], ["add", "."], [*author, "commit", "--message", "All"]:
        succeed("git", *command, cwd=folder)


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, tmp_path_factory):
    """The bin/ of a new environment. The checkout and all that was built from it are gone."""
    folder = tmp_path_factory.mktemp(request.param)
    scratch, programs = folder / "scratch", folder / "venv" / "bin"
    checkout = scratch / "checkout"
    make_checkout(checkout)
    succeed(sys.executable, "-m", "venv", programs.parent)

    def pip(*arguments):
        # To ccache, the same compiler's name and relative paths make this the release build.
        like_release = {"CXX": "c++", "TMPDIR": str(scratch), "CCACHE_BASEDIR": str(scratch)}
        succeed(programs / "pip", *arguments, env=os.environ | like_release)

    in_place = "--config-settings=build-dir=build"
    if request.param == "wheel":
        pip("wheel", in_place, "--no-deps", "--wheel-dir", scratch, checkout)
        pip("install", *scratch.glob("midge-*.whl"))
    else:
        pip("install", in_place, f"git+file://{checkout}")
    shutil.rmtree(scratch)
    return programs


@pytest.fixture
def run(programs, dense, tmp_path):
    (tmp_path / "net.tflite").write_bytes(dense.model)
    np.save(tmp_path / "input.npy", dense.inputs[0])
    return lambda name, *arguments: succeed(programs / name, *arguments, cwd=tmp_path)


def test_run_compile_bench_and_import(run, dense, tmp_path):
    run("midge", "run", "net.tflite", "--input", "input.npy", "--output-dir", "out")
    run("python", "-c", SCRIPT)
    for name in "out/output_0.npy", "from_python.npy":
        assert_matches([np.load(tmp_path / name)], dense.expected)

    run("midge", "compile", "net.tflite", "-o", "compiled")
    succeed("g++", "-std=c++17", "-fsyntax-only", *(tmp_path / "compiled").rglob("*.cc"))

    printed = run("midge", "bench", "net.tflite", "--target", "cortex-m4", "--json")
    multiplications = 64 * 32 + 32 * 4
    assert json.loads(printed[printed.index("{") :])["invoke_cycles"] > multiplications / 2


def test_a_missing_toolchain_gives_the_line_that_installs_it(programs, dense, tmp_path):
    (tmp_path / "net.tflite").write_bytes(dense.model)
    bench = subprocess.run(
        ["midge", "bench", tmp_path / "net.tflite", "--target", "cortex-m4"],
        env={"PATH": str(programs), "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert bench.returncode == 1 and "sudo apt install gcc-arm-none-eabi" in bench.stderr


def test_cmake_finds_the_package_by_path(programs, dense, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    consumer = Consumer(tmp_path, "find_package(midge REQUIRED)", "-Wdev")
    consumer.model.write_bytes(dense.model)
    consumer.configure("compile")
    consumer.build()
    assert_matches(consumer.run(dense.inputs, dense.expected), dense.expected)
