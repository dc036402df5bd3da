"""Runs batches of models, and C++ test programs, on the host and on the emulated boards."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import SupportsBytes

import numpy as np

from support.builder import Array
from support.paths import BUILD, ROOT

RIG = BUILD / "sanitize" / "rig"
TARGETS = ("cortex-m0plus", "cortex-m4", "cortex-m7", "cortex-m33", "cortex-m55", "rv32imc")

_HANG_SECONDS = 1800


@dataclass
class Job:
    """Each input has a leading axis of steps."""

    model: SupportsBytes | bytes
    inputs: Sequence[Array]


@dataclass
class Result:
    """`error` is empty after success. Each output has a leading axis of steps."""

    error: str = ""
    outputs: list[Array] = field(default_factory=list)
    arena_bytes: int = 0
    kernels: list[str] = field(default_factory=list)


@dataclass
class Firmware:
    elf: Path
    target: str
    flash_bytes: int


def _rig(*arguments: str | int | Path) -> subprocess.CompletedProcess[str]:
    assert RIG.exists(), f"{RIG} is missing: run `make sanitize`"
    command = [str(word) for word in (RIG, *arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=_HANG_SECONDS
    )


def _save(job: Job, folder: Path) -> None:
    folder.mkdir()
    (folder / "model.tflite").write_bytes(bytes(job.model))
    for index, values in enumerate(job.inputs):
        np.save(folder / f"input_{index}.npy", values)


def _load(folder: Path) -> Result:
    verdict, _, details = (folder / "result.txt").read_text(errors="replace").partition(" ")
    if verdict != "ok":
        return Result(error=details)
    arena_bytes, *kernels = details.split("\n")
    count = len(list(folder.glob("output_*.npy")))
    outputs = [np.load(folder / f"output_{index}.npy") for index in range(count)]
    return Result(outputs=outputs, arena_bytes=int(arena_bytes), kernels=kernels)


def run_jobs(
    jobs: Sequence[Job],
    target: str = "host",
    *,
    fill: int = 0,
    cflags: str = "",
    kernels_of: str | None = None,
    compile_for: str = "",
) -> list[Result]:
    """Runs each job in an arena of its exact size that starts full of `fill`.

    The host runs under the sanitizers, with the kernels of the target `kernels_of` if that is
    given. A board runs one firmware that links every operator, and must first refuse an arena 16
    bytes smaller and name the exact size. A crash is that job's error.
    With `compile_for`, a value of --optimize, the models are compiled instead.
    """
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, str(index)) for index in range(len(jobs))]
        for job, folder in zip(jobs, folders, strict=True):
            _save(job, folder)
        while waiting := [folder for folder in folders if not (folder / "result.txt").exists()]:
            run = _rig("cases", target, cflags, kernels_of or target, fill, compile_for, *waiting)
            if run.returncode != 0:
                assert run.stdout and "rig: " not in run.stderr, run.stderr
                crashed = Path(run.stdout.splitlines()[-1])
                (crashed / "result.txt").write_text(f"error status {run.returncode}: {run.stderr}")
        return [_load(folder) for folder in folders]


def build_program(
    sources: Sequence[Path], target: str, elf: Path, cflags: str = "", *, library: bool = True
) -> Firmware:
    """Cross-builds sources of this repository, with the device library and the board's support.

    Headers under tests/ are found relative to it. Without `library`, it compiles only what the
    sources' headers lead to, which is quicker.
    """
    files = [path for suffix in ("h", "def", "inc") for path in ROOT.glob(f"tests/**/*.{suffix}")]
    paths = [path.resolve().relative_to(ROOT) for path in [*files, *sources]]
    run = _rig("link" if library else "link-alone", target, cflags, elf, ROOT, *paths)
    assert run.returncode == 0, run.stderr
    return Firmware(elf.resolve(), target, int(run.stdout))


def run_program(
    firmware: Firmware, folder: Path, timeout_seconds: int = 600, *, has_timers: bool = True
) -> subprocess.CompletedProcess[str]:
    """The firmware opens files in `folder`. The result has what it printed, and main's status.

    Timers count instructions, so every run is interrupted at the same places, however busy the
    host is. Without `has_timers` the emulator is a little faster.
    """
    clock = ["-icount", "shift=1,sleep=off"] if has_timers else []
    return _rig("emulate", firmware.target, firmware.elf, folder, timeout_seconds, *clock)


def meter_program(firmware: Firmware) -> list[int]:
    """The modelled cycles between each meter_begin() and meter_end()."""
    run = _rig("meter", firmware.target, firmware.elf)
    assert run.returncode == 0, run.stderr
    return [int(cycles) for cycles in run.stdout.split()]
