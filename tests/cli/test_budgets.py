import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from cli.models import passthrough, two_dense_layers
from support.builder import Quant

VERSION_1 = Path(__file__).with_name("budget_version_1.json")
HOLD = ["check", "--budget", "budget.json"]


def stored(midge, name="budget.json"):
    return json.loads((midge.folder / name).read_text())["budgets"]


def write_budgets(midge, *budgets, version=1, encoding="utf-8"):
    text = json.dumps({"midge_budget_version": version, "budgets": budgets}, indent=2)
    midge.write("budget.json", text.replace("\n", "\r\n").encode(encoding))


def with_a_wide_layer():
    model = two_dense_layers()
    x = model.inputs[0]
    weights = model.constant(np.ones((200, 64)), "int8", Quant(0.01))
    model.op("FULLY_CONNECTED", [x, weights, None], model.like(x, [1, 200]))
    return model


def test_a_planted_regression_fails_until_the_budget_is_updated(midge):
    path = midge.write("model.tflite", two_dense_layers())
    midge(*HOLD, path, "--target", "cortex-m4", "--update")
    (before,) = stored(midge)
    assert list(before)[-4:] == ["arena_bytes", "stack_bytes", "flash_bytes", "invoke_cycles"]
    assert midge(*HOLD).stdout.count("same") == 4

    midge.write(path, with_a_wide_layer())
    table = midge(*HOLD, status=1).stdout.splitlines()
    assert stored(midge) == [before]
    midge(*HOLD, "--update")
    (after,) = stored(midge)
    rows = {"arena": "arena_bytes", "flash": "flash_bytes", "modelled": "invoke_cycles"}
    for name, key in rows.items():
        old, new = before[key], after[key]
        (row,) = [line.split() for line in table if line.startswith(name)]
        change = [f"+{new - old:,}", f"+{100 * (new - old) / old:.1f}%"]
        assert row[-5:] == [f"{old:,}", f"{new:,}", *change, "OVER"]


@pytest.mark.parametrize("key", ["arena_bytes", "flash_bytes"])
def test_one_byte_over_fails_unless_tolerated(midge, key):
    midge(*HOLD, midge.write("m.tflite", two_dense_layers()), "--update")
    exact = stored(midge)[0][key]
    write_budgets(midge, {"model": "m.tflite", key: exact + 1})
    assert "under" in midge(*HOLD).stdout
    write_budgets(midge, {"model": "m.tflite", key: exact - 1})
    report = json.loads(midge(*HOLD, "--json", status=1).stdout)
    assert not report["passed"]
    assert report["budgets"][0]["figures"] == {
        key: {"budget": exact - 1, "now": exact, "over": True}
    }
    assert "allowed" in midge(*HOLD, "--tolerance", "1").stdout
    midge(*HOLD, "--tolerance", "0.001", status=1)


def test_an_update_keeps_the_other_budgets_and_the_choice_of_figures(midge):
    other = {"model": "gone.tflite", "target": "rv32imc", "mode": "compile", "optimize": "ram"}
    other |= {"ram_limit": 900, "cflags": "-O2", "tolerance_percent": 2.5, "stack_bytes": 7}
    mine = {"model": "m.tflite", "target": "cortex-m4", "mode": "interpret", "tolerance_percent": 3}
    write_budgets(midge, other, mine | {"arena_bytes": 1})
    midge.environment["PATH"] = ""  # The arena alone takes no cross-compiler.
    path = midge.write("m.tflite", two_dense_layers())
    midge(*HOLD, path, "--update")
    arena = midge.json("plan", path, "--target", "cortex-m4")["arena_bytes"]
    assert stored(midge) == [other, mine | {"arena_bytes": arena}]
    midge(*HOLD, path, "--target", "host", "--update")
    assert [each["target"] for each in stored(midge)] == ["rv32imc", "cortex-m4", "host"]
    assert "no budget for that" in midge.refusal(*HOLD, path, "--mode", "compile")


def test_paths_lead_from_the_budget_file(midge):
    midge("check", midge.write("m.tflite", two_dense_layers()), "--budget", "ci/b.json", "--update")
    assert stored(midge, "ci/b.json")[0]["model"] == "../m.tflite"
    midge.folder = midge.folder / "ci"
    assert "Within 1 budget" in midge("check", "--budget", "b.json").stdout


def test_a_candidate_is_held_against_the_only_model(midge):
    midge(*HOLD, midge.write("old.tflite", two_dense_layers()), "--update")
    run = midge(*HOLD, midge.write("new.tflite", with_a_wide_layer()), status=1)
    assert "new.tflite, in the place of old.tflite" in run.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_what_a_windows_editor_saved(midge, encoding):
    midge.write("é.tflite", passthrough([1], "float32"))
    write_budgets(midge, {"model": "é.tflite", "arena_bytes": 1}, encoding=encoding)
    assert "OVER" in midge(*HOLD, status=1).stdout


def test_version_1_opens_whole(midge):
    """Never change that file: users have stored its like."""
    shutil.copy(VERSION_1, midge.folder / "budget.json")
    original = stored(midge)
    midge.write("dense.tflite", two_dense_layers())
    (held,) = midge.json(*HOLD, "--target", "host")["budgets"]
    budgets = {key: figure["budget"] for key, figure in held["figures"].items()}
    assert budgets == {"arena_bytes": 4096, "flash_bytes": 8192}
    midge(*HOLD, midge.write("new.tflite", two_dense_layers()), "--update")
    assert stored(midge)[:-1] == original


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"{", "not valid JSON"),
        (b"[" * 100000, "deeper than the limit"),
        (b" " * 2**21, "limit of 1,048,576"),
        (b'{"name": "someone else\'s"}', "no budget file"),
        (b'{"midge_budget_version": 2, "new": 1}', "later release"),
        (b'{"midge_budget_version": 1, "budgets": [], "budgets": []}', "twice"),
        (b'{"midge_budget_version": 1}', "should be a list"),
        ({"model": "m.tflite", "arena_byte": 1}, 'unknown key "arena_byte"'),
        ({"model": "m.tflite", "arena_bytes": -1}, "whole number"),
        ({"model": "m.tflite", "arena_bytes": "64K"}, "whole number"),
        ({"model": "m.tflite", "target": "z80"}, "cortex-m4"),
        ({"model": "m.tflite", "tolerance_percent": 101}, "0 to 100"),
        ({"model": "m.tflite", "invoke_cycles": 1}, "does not measure"),
        ({"arena_bytes": 1}, "path of a model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_and_kept(midge, content, words):
    path = midge.write("m.tflite", two_dense_layers())
    if isinstance(content, dict):
        write_budgets(midge, content)
    else:
        midge.write("budget.json", content)
    assert words in midge.refusal(*HOLD, path, "--update")


def test_a_budget_that_holds_nothing_does_not_pass(midge):
    assert "No such file" in midge.refusal(*HOLD)
    write_budgets(midge)
    assert "has no budget" in midge.refusal(*HOLD)
    write_budgets(midge, {"model": "m.tflite"})
    assert "has no figure" in midge.refusal(*HOLD)
