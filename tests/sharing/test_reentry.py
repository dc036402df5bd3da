import struct
from pathlib import Path

import numpy as np
import pytest

from compiler.networks import Network
from support.emulator import build_program, run_program


@pytest.mark.parametrize("target", ["cortex-m0plus", "cortex-m4", "rv32imc"])
def test_an_interrupt_is_turned_away_and_harms_nothing(target, tmp_path):
    net = Network(np.random.default_rng(0), [1, 12, 12, 8])
    net.conv(net.conv(net.conv(net.input, 8), 8), 8)
    model = bytes(net.model)
    (tmp_path / "model.bin").write_bytes(struct.pack("<I", len(model)) + model)
    firmware = build_program([Path(__file__).with_name("reentry_main.cc")], target, tmp_path / "f")
    run = run_program(firmware, tmp_path, 60)
    assert run.returncode == 0, run.stdout + run.stderr
