"""In modelled cycles, which do not depend on the machine that runs the test."""

import pytest


@pytest.mark.parametrize("mode", ["interpret", "compile"])
@pytest.mark.parametrize(
    "name", ["kws", "vww", "resnet", pytest.param("ours", marks=pytest.mark.slow)]
)
def test_slices_are_short_and_cheap(name, mode, network, midge):
    midge.write("m.tflite", network(name))
    options = ["--target", "cortex-m4", "--mode", mode, "--slice", 50000]
    figures = midge.json("bench", "m.tflite", *options)
    assert 25_000 < figures["slices"]["longest"] < 120_000
    assert figures["slices"]["total"] <= 1.03 * figures["invoke_cycles"]
