"""Builds the tests' own C++ programs on demand, so that a test never runs a stale one."""

import fcntl
import functools
import subprocess
from pathlib import Path

from support.paths import BUILD, ROOT


def _cmake(*arguments: str | Path) -> None:
    result = subprocess.run(
        ["cmake", *arguments], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        raise RuntimeError(f"the build failed:\n{result.stdout}")


@functools.cache
def build(program: str, folder: Path, *configuration: str) -> Path:
    """Builds a program, named by its path in the build tree, from the sanitize preset."""
    folder.mkdir(parents=True, exist_ok=True)
    # Tests may run in several processes at once.
    with (folder / "tests.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "build.ninja").exists():
            _cmake("--preset", "sanitize", "-B", folder, *configuration)
        _cmake("--build", folder, "--target", Path(program).name)
    return folder / program


def build_sanitized(program: str) -> Path:
    return build(program, BUILD / "sanitize")
