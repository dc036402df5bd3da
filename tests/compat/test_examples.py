"""The examples, on the host and under QEMU."""

import re
import subprocess

import pytest

from support.builds import build_in_preset, build_sanitized
from support.emulator import Firmware, run_program


@pytest.fixture(params=["host", "cortex-m4"])
def run(request, tmp_path):
    def on_host(name):
        return subprocess.run([build_sanitized(f"examples/{name}")], capture_output=True, text=True)

    def on_board(name):
        folder = build_in_preset(request.param, name)
        return run_program(Firmware(folder / "examples" / name, request.param, 0), tmp_path)

    def printed_by(name):
        result = on_host(name) if request.param == "host" else on_board(name)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout + result.stderr

    return printed_by


def test_sine(run):
    pairs = re.findall(r"model (\S+), sine (\S+)", run("sine"))
    assert len(pairs) == 7
    assert max(abs(float(model) - float(sine)) for model, sine in pairs) < 0.02


def test_picture(run):
    text = run("picture")
    assert "shows: trousers" in text
    assert "8,SOFTMAX," in text
    assert "Arena allocation total" in text


def test_keyword_is_heard_once_during_the_rising_pair(run):
    times = [int(time) for time in re.findall(r"keyword at (\d+) ms", run("keyword"))]
    assert len(times) == 1
    assert 1200 <= times[0] < 1400


def test_custom_operator(run):
    errors = dict(re.findall(r"(.+): worst error (\S+)", run("custom_op")))
    assert list(errors) == ["built-in", "TFLM API", "Midge API"]
    assert all(float(error) <= 1e-5 for error in errors.values())
