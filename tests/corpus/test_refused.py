"""Every damaged model of the corpus is refused during set-up, in little memory."""

import os
import re
import resource
import subprocess

import pytest

from support.paths import MIDGE, ROOT

MODELS = sorted((ROOT.parent / "shared" / "corpus").glob("refuse/*/model.tflite"))
MEMORY_CAP_MB = 256


def cap_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_MB << 20,) * 2)


@pytest.fixture(scope="module")
def memory_cap():
    # ASan reserves terabytes of addresses, so it has to enforce the cap itself.
    if b"__asan_init" in MIDGE.read_bytes():
        limits = f"max_allocation_size_mb={MEMORY_CAP_MB}:hard_rss_limit_mb={MEMORY_CAP_MB}"
        return {"env": {**os.environ, "ASAN_OPTIONS": limits}}
    return {"preexec_fn": cap_address_space}


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.parent.name)
def test_refused(model, memory_cap, tmp_path):
    command = [MIDGE, "run", model, "--output-dir", tmp_path / "out"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600, **memory_cap)

    assert run.returncode == 1, run.stderr
    # Only set-up's refusals start with the model's name.
    assert run.stderr.startswith(f"midge: {model}: "), run.stderr
    assert not re.search("Sanitizer|runtime error|did not grant", run.stderr), run.stderr
    assert not (tmp_path / "out").exists()
