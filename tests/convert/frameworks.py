"""Finds a Python that has a framework, or installs one under build/."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from support.builds import turn_in
from support.consumer import succeed
from support.paths import BUILD

TENSORFLOW = "tensorflow-cpu==2.22.0"
LITERT_TORCH = "litert-torch==0.10.0"
MEMORY_CAP_KB = 16_000_000


def _find_or_install(module: str, requirement: str) -> str:
    folder = BUILD / f"venv-{module}"
    installed = folder / "installed"
    probe = f"import importlib.util as u; exit(u.find_spec({module!r}) is None)"
    for python in filter(None, (os.environ.get("MIDGE_PYTHON"), sys.executable)):
        if subprocess.run([python, "-c", probe], cwd="/").returncode == 0:
            return python
    # The lock lies outside the folder, which an install clears.
    with turn_in(BUILD / f"installing-{module}"):
        if not installed.exists() or installed.read_text() != requirement:
            succeed(sys.executable, "-m", "venv", "--clear", folder)
            succeed(folder / "bin" / "pip", "install", "--no-compile", requirement)
            installed.write_text(requirement)
    return str(folder / "bin" / "python")


def python_with(module: str, requirement: str, folder: Path) -> str:
    """A script that starts it under a memory cap, which a sanitized command could not run under."""
    python = shlex.quote(_find_or_install(module, requirement))
    script = folder / "python"
    script.write_text(f'#!/bin/sh\nulimit -v {MEMORY_CAP_KB}\nexec {python} "$@"\n')
    script.chmod(0o755)
    return str(script)
