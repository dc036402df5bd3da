"""Input buffers, the lock and the service against a timer interrupt, on the emulated boards."""

import struct
from pathlib import Path

import pytest

from service.models import affine
from support.emulator import build_program, run_program


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0plus", "rv32imc"])
def test_a_timer_interrupt_tears_only_a_naive_input(tmp_path, target):
    model = bytes(affine(2, elements=64))
    (tmp_path / "model").write_bytes(struct.pack("<I", len(model)) + model)
    source = Path(__file__).with_name("interrupts_main.cc")
    run = run_program(build_program([source], target, tmp_path / "firmware.elf"), tmp_path, 300)
    assert run.returncode == 0, run.stdout
    print(run.stdout)
    count = {name: int(value) for name, value in map(str.split, run.stdout.splitlines())}

    assert count["naive_torn"] > 0
    assert count["frames_torn"] == 0 and count["frames_fresh"] > 10
    assert count["windows_torn"] == 0
    assert count["lock_wrong"] == 0 and count["lock_turned_away"] > 0
    assert count["service_answers"] == count["service_accepted"]
    assert all(count[f"service_{end}"] > 0 for end in ["succeeded", "dropped", "cancelled"])
