"""Runs the corpus through the TFLM API, and compares each arena with the one that TFLM needs."""

import re
import struct
import subprocess
import sys

import numpy as np
import pytest

from support.builds import build_sanitized
from support.matching import EXACT, assert_matches
from support.paths import ROOT

CORPUS = ROOT.parent / "shared" / "corpus"
pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared/corpus")

# Each model in a process of its own, since TFLM aborts on some.
WHEEL = """
import os, sys
from tflite_micro import runtime
for path in sys.argv[1:]:
    os.write(2, f"\\nmodel {path}\\n".encode())
    if os.fork() == 0:
        try:
            runtime.Interpreter.from_file(path, arena_size=1 << 24).print_allocations()
        finally:
            os._exit(0)
    os.wait()
"""


def arrays(case, kind):
    return [np.load(case / f"{kind}_{i}.npy") for i in range(len(list(case.glob(f"{kind}_*.npy"))))]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    folders = {}
    for group in ("ops", "nets", "real"):
        for model in sorted(CORPUS.glob(f"{group}/*/model.tflite")):
            folder = folders[model.parent] = root / f"{group}-{model.parent.name}"
            folder.mkdir()
            (folder / "model.tflite").symlink_to(model)
            inputs, steps = arrays(model.parent, "input"), len(arrays(model.parent, "output")[0])
            steps = min(steps, 3)
            data = b"".join(values[step].tobytes() for step in range(steps) for values in inputs)
            (folder / "input.bin").write_bytes(struct.pack("<I", steps) + data)
    subprocess.run([build_sanitized("tests/compat/tflm_runner"), *folders.values()], check=True)
    errors = {path.parent.name: path.read_text() for path in root.glob("*/error.txt")}
    assert not errors
    return folders


@pytest.mark.slow
def test_results_and_arenas(runs):
    for case, folder in runs.items():
        expected = [values[:3] for values in arrays(case, "output")]
        with (folder / "output.bin").open("rb") as output:
            steps = [
                [np.fromfile(output, e.dtype, e[0].size).reshape(e.shape[1:]) for e in expected]
                for _ in expected[0]
            ]
        assert_matches([np.stack(found) for found in zip(*steps, strict=True)], expected, EXACT)

    models = [case / "model.tflite" for case in runs]
    log = subprocess.run([sys.executable, "-c", WHEEL, *models], capture_output=True, text=True)
    theirs = dict(re.findall(r"model (\S+)\n[^\n]*allocation total (\d+)", log.stderr))
    assert len(theirs) > 0.95 * len(runs)
    spare = {
        case.name: int(theirs[str(model)]) - int((runs[case] / "arena.txt").read_text())
        for case, model in zip(runs, models, strict=True)
        if str(model) in theirs
    }
    print(f"{len(spare)} of {len(runs)} compared; least spare:", sorted(spare.values())[:5])
    assert {name: bytes_ for name, bytes_ in spare.items() if bytes_ < 0} == {}
