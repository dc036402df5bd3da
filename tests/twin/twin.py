"""Runs cases through driver.cc, on the host or a board, and compares what every run gave."""

import functools
import os
import re
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from support import EXACT, Case, assert_matches, emulator
from support.builder import Array
from support.builds import build_sanitized
from support.paths import BUILD

# Each family of tuned kernels: its namespace, and its number in midge::Isa.
ISAS = {"dsp": 1, "helium": 2, "scalar": 3}
# The families that each target can run. The host emulates the instructions of all but Helium.
TARGETS = {
    "host": [isa for isa in ISAS if isa != "helium"],
    "cortex-m0plus": ["scalar"],
    "cortex-m4": ["dsp"],
    "cortex-m55": ["helium"],
    "rv32imc": ["scalar"],
}

_SOURCES = [
    Path(__file__).with_name(f"{name}.cc") for name in ("driver", "node_trials", "recording")
]


def host_driver() -> Path:
    return build_sanitized("tests/twin/twin_driver")


@functools.cache
def _firmware(target: str) -> emulator.Firmware:
    build_sanitized("rig")
    # Each of pytest's workers links a firmware of its own.
    elf = BUILD / f"twin-{target}-{os.environ.get('PYTEST_XDIST_WORKER', 'main')}.elf"
    return emulator.build_program(_SOURCES, target, elf, "-DMIDGE_HOST_TOOLS")


def _packed(case: Case, isa: str, only_plan: bool) -> bytes:
    steps = len(case.inputs[0]) if case.inputs else 1
    inputs = b"".join(values[step].tobytes() for step in range(steps) for values in case.inputs)
    header = struct.pack(
        "<3IB3x", len(case.model), len(inputs), 0 if only_plan else steps, ISAS[isa]
    )
    return header + case.model + inputs


def _drive(
    cases: Sequence[Case], target: str, isa: str, only_plan: bool = False
) -> tuple[str, bytes]:
    """The driver's log, and the outputs that it wrote."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cases.bin").write_bytes(
            b"".join(_packed(case, isa, only_plan) for case in cases)
        )
        if target == "host":
            result = subprocess.run([host_driver()], cwd=folder, capture_output=True, text=True)
        else:
            result = emulator.run_program(_firmware(target), folder, has_timers=False)
        log = result.stdout + (result.stderr or "")
        if result.returncode != 0:
            started = re.findall(r"^case (\d+)$", log, re.MULTILINE)
            with cases[int(started[-1]) if started else 0].saved_on_failure():
                last_run = log[log.rfind("\nrun ") + 1 :]
                raise AssertionError(f"on {target}, " + re.sub(r"(?m)^kernel .*\n", "", last_run))
        return log, (folder / "outputs.bin").read_bytes()


def _take_outputs(data: memoryview, like: Sequence[Array]) -> tuple[list[Array], memoryview]:
    outputs = [np.empty_like(output) for output in like]
    for step in range(len(like[0])):
        for output in outputs:
            count = output[step].size
            output[step] = np.frombuffer(data, output.dtype, count).reshape(output.shape[1:])
            data = data[count * output.itemsize :]
    return outputs, data


def assert_twins_agree(cases: Sequence[Case], target: str) -> None:
    """The first run matches the oracle, and every other run gives the first one's integers."""
    for isa in TARGETS[target]:
        log, written = _drive(cases, target, isa)
        runs = list(dict.fromkeys(re.findall(r"^run (.*)$", log, re.MULTILINE)))
        assert runs, log
        data = memoryview(written)
        for case in cases:
            with case.saved_on_failure():
                expected, tolerance = case.expected, case.tolerance
                for run in runs:
                    found, data = _take_outputs(data, expected)
                    try:
                        assert_matches(found, expected, tolerance)
                    except AssertionError as error:
                        error.add_note(f"on {target}, run {run}")
                        raise
                    if run == runs[0]:
                        expected, tolerance = found, replace(EXACT, floats=tolerance.floats)
        assert len(data) == 0, "the outputs are larger than the oracle's"


def kernels_chosen(cases: Sequence[Case], isa: str) -> set[str]:
    """The host can plan for any family, even one whose kernels it cannot run."""
    log, _ = _drive(cases, "host", isa, only_plan=True)
    return set(re.findall(r"^kernel (.*)$", log, re.MULTILINE))
