"""Sound models pass checked mode, whole and in slices, with bound buffers, and compiled."""

import random

import pytest

from checked.rig import rig, saved
from corpus.test_corpus import CORPUS, case_names
from support.cases import all_generators
from support.emulator import TARGETS

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no ../shared/corpus")


def assert_quiet(folders, *arguments):
    lines = rig(*arguments, *folders)
    assert [line for line in lines if not line.endswith(": ok")] == []
    assert len(lines) == len(folders)


def test_a_case_of_each_generator(tmp_path):
    cases = [generator.case(0) for generator in all_generators()]
    assert_quiet(saved(cases, tmp_path), "host", "cortex-m4")


@needs_corpus
def test_small_corpus_cases():
    names = [name for name in case_names() if name.startswith("ops/")]
    assert_quiet([CORPUS / name for name in names], "host", "host")


@needs_corpus
@pytest.mark.slow
def test_other_corpus_cases():
    names = [name for name in case_names() if not name.startswith("ops/")]
    assert_quiet([CORPUS / name for name in names], "host", "host")


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize("mode", ["interpret", "compile"])
@pytest.mark.parametrize("target", TARGETS)
def test_a_sample_on_a_board(target, mode):
    names = [name for name in case_names() if name.startswith(("ops/", "beyond/"))]
    sample = random.Random(target + mode).sample(names, min(30, len(names)))
    assert_quiet([CORPUS / name for name in sample], "board", target, mode)
