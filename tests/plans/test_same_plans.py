"""The host prepares what a device prepares, to the bit: params, tables and the arena's size."""

import struct
import subprocess
from pathlib import Path

import pytest

from support.builds import build_sanitized
from support.cases import all_generators
from support.emulator import build_program, run_program
from twin.twin import ISAS


def digests(run):
    assert run.returncode == 0, run.stdout + run.stderr
    return [line for line in (run.stdout + run.stderr).splitlines() if line.startswith("plan ")]


# A core with fused multiply-adds, one with double precision too, and one with no FPU.
@pytest.mark.parametrize(
    "target, isa", [("cortex-m4", "dsp"), ("cortex-m7", "dsp"), ("cortex-m0plus", "scalar")]
)
def test_the_host_and_the_device_prepare_the_same_plan(target, isa, tmp_path):
    cases = [generator.case(0) for generator in all_generators()]
    models = b"".join(struct.pack("<I", len(case.model)) + case.model for case in cases)
    (tmp_path / "models.bin").write_bytes(bytes([ISAS[isa]]) + models)

    program = build_sanitized("tests/plans/plan_digests")
    on_host = digests(subprocess.run([program], cwd=tmp_path, capture_output=True, text=True))
    source = Path(__file__).with_name("plan_digests.cc")
    firmware = build_program([source], target, tmp_path / "digests.elf")
    on_device = digests(run_program(firmware, tmp_path))
    rows = zip(cases, on_host, on_device, strict=True)
    assert [f"{case.name}: {a} / {b}" for case, a, b in rows if a != b] == []
