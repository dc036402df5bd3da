"""Runs the corpus that lies beside the repository, where there is one.

MIDGE_CASES chooses cases by globs, such as "ops/conv_2d_* real/kws".
"""

import os
import random
from fnmatch import fnmatch

import numpy as np
import pytest

from support.emulator import TARGETS, Job, run_jobs
from support.matching import BEYOND, EXACT, HYBRID, assert_matches
from support.paths import ROOT

CORPUS = ROOT.parent / "shared" / "corpus"
GLOBS = os.environ.get("MIDGE_CASES", "").split()
SAMPLE_SIZE = 120
# The corpus's README gives these a wider bound.
HYBRID_CASES = {"beyond/dynamic_range_conv", "beyond/kws_ref_model_float32"}

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared/corpus")


def case_names():
    names = sorted(
        f"{group}/{model.parent.name}"
        for group in ("ops", "nets", "real", "beyond")
        for model in CORPUS.glob(f"{group}/*/model.tflite")
    )
    chosen = [name for name in names if not GLOBS or any(fnmatch(name, glob) for glob in GLOBS)]
    assert chosen, f"no case matches {GLOBS}"
    return chosen


def arrays(name, kind):
    count = len(list((CORPUS / name).glob(f"{kind}_*.npy")))
    return [np.load(CORPUS / name / f"{kind}_{index}.npy") for index in range(count)]


def fault_of(name, result):
    if result.error:
        return result.error
    tolerance = HYBRID if name in HYBRID_CASES else BEYOND if name.startswith("beyond/") else EXACT
    try:
        assert_matches(result.outputs, arrays(name, "output"), tolerance)
    except AssertionError as error:
        return str(error).splitlines()[0]
    return None


def jobs_of(names):
    return [Job((CORPUS / n / "model.tflite").read_bytes(), arrays(n, "input")) for n in names]


def assert_all_match(names, target, **options):
    results = run_jobs(jobs_of(names), target, **options)
    faults = [
        f"{name}: {fault[:1500]}"
        for name, result in zip(names, results, strict=True)
        if (fault := fault_of(name, result))
    ]
    if faults:
        pytest.fail("\n".join([f"{len(faults)} of {len(names)} cases fail", *faults]), False)


@pytest.mark.parametrize("fill", [0x00, 0xFF])
def test_host(fill):
    assert_all_match(case_names(), "host", fill=fill)


@pytest.mark.parametrize("core", ["cortex-m0plus", "cortex-m4"])
def test_tuned_kernels_on_host(core):
    assert_all_match(case_names(), "host", fill=0xFF, kernels_of=core)


@pytest.mark.parametrize(
    "kernels_of, goal", [("host", "balanced"), ("cortex-m4", "speed"), ("cortex-m4", "ram")]
)
def test_compiled_on_host(kernels_of, goal):
    assert_all_match(case_names(), "host", fill=0xFF, kernels_of=kernels_of, compile_for=goal)


@pytest.mark.parametrize("goal", ["", "balanced"], ids=["interpret", "compile"])
# The Cortex-M7 and M33 run the M4's kernels, and get the whole corpus below.
@pytest.mark.parametrize("target", [t for t in TARGETS if t not in ("cortex-m7", "cortex-m33")])
def test_sample_on_board(target, goal):
    names = case_names()
    if not GLOBS:
        names = random.Random(target + goal).sample(names, min(SAMPLE_SIZE, len(names)))
    assert_all_match(names, target, fill=0xFF, compile_for=goal)


@pytest.mark.slow
@pytest.mark.parametrize(
    "fill, goal", [(0x00, ""), (0xFF, ""), (0xFF, "balanced")], ids=["00", "ff", "compile"]
)
@pytest.mark.parametrize("target", TARGETS)
def test_all_on_board(target, fill, goal):
    assert_all_match(case_names(), target, fill=fill, compile_for=goal)


@pytest.mark.slow
def test_all_on_a_board_that_traps_unaligned_access():
    cflags = "-mno-unaligned-access"
    assert_all_match(case_names(), "cortex-m4", cflags=cflags, kernels_of="cortex-m0plus")


@pytest.mark.slow
def test_plan_names_the_arena_that_the_board_needs(midge):
    """The board runs each job in that arena, after it has refused one 16 bytes smaller."""
    names = case_names()
    for name, result in zip(names, run_jobs(jobs_of(names), "cortex-m4"), strict=True):
        plan = midge.json("plan", CORPUS / name / "model.tflite", "--target", "cortex-m4")
        assert (result.error, result.arena_bytes) == ("", plan["arena_bytes"]), name
