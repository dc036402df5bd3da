import re

import pytest

from report.browser import probe
from report.pages import HOSTILE_NAMES, counted_loop, deep_branches, fan, hostile

pytestmark = pytest.mark.slow


def show(midge, model, width, dark):
    midge("report", midge.write("m.tflite", model), "--keep-tensors", "-o", "page.html")
    return probe(midge.folder / "page.html", width, dark)


# Both as WCAG 2 defines them.
def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def contrast(a, b):
    low, high = sorted(map(luminance, (a, b)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize(
    ("model", "width", "dark"),
    [
        pytest.param(deep_branches(100), 1280, False, id="500 layers, wide, light"),
        pytest.param(deep_branches(100), 360, True, id="500 layers, narrow, dark"),
        pytest.param(counted_loop(), 900, True, id="subgraphs"),
        pytest.param(fan(60), 360, False, id="fan"),
    ],
)
def test_the_page_is_readable_and_responds(midge, model, width, dark):
    seen = show(midge, model, width, dark)
    assert seen["overflow"] == 0, "the page scrolls sideways"
    assert seen["drift"] < 1, "a node's dot is not beside its row"
    assert seen["crowdedLabels"] == 0 and seen["fewestLabels"] >= 3
    assert (luminance(seen["background"]) < 0.1) == dark
    assert min(contrast(colour, seen["background"]) for colour in seen["colours"]) >= 4.5
    assert seen["linked"] and seen["rowInView"] and seen["closed"]
    assert re.search(r"^0 [A-Z]", seen["firstDetails"], re.M)
    assert re.search(r"^1 [A-Z]", seen["nextDetails"], re.M)
    if len(model.raw.operators) > 50:
        assert seen["zoom"] == pytest.approx(4 if len(model.raw.operators) > 100 else 2, rel=0.01)


def test_hostile_names_are_shown_and_not_run(midge):
    seen = show(midge, hostile(), 360, dark=False)
    assert (seen["title"], seen["images"], seen["overflow"]) == ("m.tflite on host · Midge", 0, 0)
    assert HOSTILE_NAMES[0] in seen["firstDetails"]
    assert HOSTILE_NAMES[1] in seen["nextDetails"]
