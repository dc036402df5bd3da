"""Every cut of a model, and every arena size, under the sanitizers."""

import subprocess

import pytest

from support.builds import build_sanitized
from support.cases import all_generators

kinds = pytest.mark.parametrize("kind", ["cuts", "arenas"])


def sweep(kind, generators, folder):
    paths = []
    for generator in generators:
        case = min((generator.case(seed) for seed in range(4)), key=lambda case: len(case.model))
        paths.append(folder / f"{case.name}.tflite")
        paths[-1].write_bytes(case.model)
    program = build_sanitized("tests/fuzz/sweep")
    result = subprocess.run([program, kind, *paths], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[result.stderr.rfind(str(folder)) :]
    print(f"swept {int(result.stdout)} of {len(paths)} models")
    assert int(result.stdout) > 0.8 * len(paths)


@kinds
def test_a_sample_of_models(kind, tmp_path):
    generators = all_generators()
    sweep(kind, generators[:: max(1, len(generators) // 20)], tmp_path)


@kinds
@pytest.mark.slow
def test_a_model_of_every_generator(kind, tmp_path):
    sweep(kind, all_generators(), tmp_path)
