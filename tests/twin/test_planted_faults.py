"""The node trials find each kind of fault that they exist for."""

import subprocess

import pytest

from support import Model
from support.builds import build_sanitized


def run(fault, folder):
    m = Model()
    x = m.input([41], "uint8")
    m.custom("Echo", [x], m.like(x))
    (folder / "model.tflite").write_bytes(bytes(m))
    command = [build_sanitized("tests/twin/faulty_kernel"), folder / "model.tflite", fault]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_sound_kernel_passes(tmp_path):
    assert run("none", tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("writes-past", "WRITE of size 1"),
        ("reads-past", "READ of size 1"),
        ("writes-input", "an input, was changed"),
        ("skips-output", "byte 3 of 41"),
        ("reads-scratch", "byte 0 of 41"),
        ("assumes-alignment", "byte 0 of 41"),
        ("short-lead", "run at the tightest overlap"),
        ("ignores-range", "run split"),
    ],
)
def test_a_planted_fault_is_found(fault, words, tmp_path):
    result = run(fault, tmp_path)
    assert result.returncode == 1
    assert words in result.stdout + result.stderr
