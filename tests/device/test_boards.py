from pathlib import Path

import pytest

from support.emulator import TARGETS, build_program, run_program


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_a_board_ticks_and_keeps_no_init_ram_over_a_reset(target, tmp_path):
    source = Path(__file__).parent / "ticks_and_resets.cc"
    run = run_program(build_program([source], target, tmp_path / "f.elf"), tmp_path, 20)
    assert (run.returncode, run.stdout) == (0, "102030")
