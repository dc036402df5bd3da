"""Runs rig.cc, which documents its commands."""

import subprocess

from support.builds import build_sanitized


def rig(*arguments):
    program = build_sanitized("tests/checked/checked_rig")
    result = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-300:] + result.stderr
    return result.stdout.splitlines()


def saved(cases, folder):
    for index, case in enumerate(cases):
        case.save(folder / f"{index}-{case.name}")
    return [folder / f"{index}-{case.name}" for index, case in enumerate(cases)]
