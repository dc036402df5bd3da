"""Finds a Python that has a framework, or installs one under build/."""

import os
import subprocess
import sys

from support.consumer import succeed
from support.paths import BUILD

TENSORFLOW = "tensorflow-cpu==2.22.0"
LITERT_TORCH = "litert-torch==0.10.0"


def python_with(module: str, requirement: str) -> str:
    folder = BUILD / f"venv-{module}"
    installed = folder / "installed"
    probe = f"import importlib.util as u; exit(u.find_spec({module!r}) is None)"
    for python in filter(None, (os.environ.get("MIDGE_PYTHON"), sys.executable)):
        if subprocess.run([python, "-c", probe], cwd="/").returncode == 0:
            return python
    if not installed.exists() or installed.read_text() != requirement:
        succeed(sys.executable, "-m", "venv", "--clear", folder)
        succeed(folder / "bin" / "pip", "install", "--no-compile", requirement)
        installed.write_text(requirement)
    return str(folder / "bin" / "python")
