"""Builds host programs against the sanitized library."""

import subprocess

from support.builds import build_sanitized
from support.paths import BUILD, ROOT

FLAGS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-pthread"]
FLAGS += ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT / 'include'}"]


def link(folder, *arguments):
    """Returns the program. `arguments` are its C++ sources, objects and flags."""
    build_sanitized("tests/compat/tflm_runner")
    libraries = ["tests/compat/libmidge_host_tflm.a", "host/libmidge_host_runtime.a"]
    command = ["c++", "-std=c++17", *FLAGS, *arguments, "-o", "program"]
    subprocess.run(
        [*command, *(BUILD / "sanitize" / name for name in libraries)], cwd=folder, check=True
    )
    return folder / "program"
