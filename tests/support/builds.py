"""Builds the tests' own C++ programs on demand, so that a test never runs a stale one."""

import fcntl
import functools
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.paths import BUILD, ROOT


def _cmake(*arguments: str | Path) -> None:
    result = subprocess.run(
        ["cmake", *arguments], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        raise RuntimeError(f"the build failed:\n{result.stdout}")


@contextmanager
def turn_in(folder: Path) -> Iterator[None]:
    """Tests may run in several processes at once."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@functools.cache
def build(program: str, folder: Path, *configuration: str) -> Path:
    """Builds a program, named by its path in the build tree, from the sanitize preset."""
    with turn_in(folder):
        if not (folder / "build.ninja").exists():
            _cmake("--preset", "sanitize", "-B", folder, *configuration)
        _cmake("--build", folder, "--target", Path(program).name)
    return folder / program


def build_sanitized(program: str) -> Path:
    return build(program, BUILD / "sanitize")


@functools.cache
def build_in_preset(preset: str, target: str, *configuration: str) -> Path:
    """Builds a target in the preset's own folder, which all tests share, and returns that."""
    folder = BUILD if preset == "release" else BUILD / preset
    with turn_in(folder):
        _cmake("--preset", preset, *configuration)
        _cmake("--build", folder, "--target", target)
    return folder
