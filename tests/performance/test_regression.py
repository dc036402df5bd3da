"""Cycles, RAM, stack and code are exact counts, so they are held to committed figures."""

import json

import pytest

from support.emulator import TARGETS
from tools.figures import HELD_FIGURES, compiler_version, measure_own_models, replace_block

ALLOWED_GROWTH = 1.02


def growth(held, measured):
    return [
        f"{model}: {key} grew from {figure:,} to {measured[model][key]:,}"
        for model, figures in held.items()
        for key, figure in figures.items()
        if measured[model][key] > figure * ALLOWED_GROWTH
    ]


def test_growth_beyond_two_percent_is_reported():
    held = {"net": {"code_bytes": 1000, "stack_bytes": 100, "arena_bytes": 100}}
    measured = {"net": {"code_bytes": 1021, "stack_bytes": 102, "arena_bytes": 50}}
    assert growth(held, measured) == ["net: code_bytes grew from 1,000 to 1,021"]


def test_rewriting_a_table_leaves_the_rest_of_the_page():
    rest = "<!-- end -->\nprose\n<!-- b -->\n<!-- end -->\n"
    for old in ("", "old\n"):
        assert (
            replace_block(f"<!-- a -->\n{old}{rest}", "a", "new\n")
            == f"<!-- a -->\n\nnew\n\n{rest}"
        )


@pytest.mark.parametrize("target", TARGETS)
def test_nothing_grew(target):
    held = json.loads(HELD_FIGURES.read_text())["targets"][target]
    if held["compiler"] != compiler_version(target):
        pytest.skip(f"the figures are for GCC {held['compiler']}")
    measured = measure_own_models(target)
    assert measured.keys() == held["models"].keys(), "run `make figures`"
    assert growth(held["models"], measured) == [], "if that is meant, run `make figures`"
