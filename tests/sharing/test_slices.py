"""In modelled cycles, which do not depend on the machine that runs the test."""

import numpy as np
import pytest

from support import Model, Quant

SLOW = pytest.mark.slow


def _bench(midge, model, target, mode="interpret"):
    midge.write("m.tflite", model)
    return midge.json("bench", "m.tflite", "--target", target, "--mode", mode, "--slice", 50000)


@pytest.mark.parametrize(
    "target",
    ["cortex-m4", *(pytest.param(core, marks=SLOW) for core in ("cortex-m0plus", "cortex-m55"))],
)
@pytest.mark.parametrize("mode", ["interpret", "compile"])
@pytest.mark.parametrize("name", ["kws", "vww", "resnet", pytest.param("ours", marks=SLOW)])
def test_slices_are_short_and_cheap(name, mode, target, network, midge):
    figures = _bench(midge, network(name), target, mode)
    assert 25_000 < figures["slices"]["longest"] < 120_000
    assert figures["slices"]["total"] <= 1.03 * figures["invoke_cycles"]


def _without_convolutions():
    """On a Cortex-M0+, each of these operators takes several budgets."""
    shape, model = [1, 32, 16, 16], Model()
    levels = Quant(0.05, 0)
    x = model.input(shape, "int8", levels)
    wide = model.op("QUANTIZE", [x], model.tensor(shape, "int16", Quant(0.001, 0)))
    x = model.op("QUANTIZE", [wide], model.like(x))
    real = model.op("DEQUANTIZE", [x], model.tensor(shape))
    real = model.op("TANH", [real], model.like(real))
    x = model.op("SUB", [model.op("QUANTIZE", [real], model.like(x)), x], model.like(x))
    window = {"filter_width": 3, "filter_height": 3, "stride_w": 1, "stride_h": 1}
    x = model.op("AVERAGE_POOL_2D", [x], model.like(x), padding="SAME", **window)
    x = model.op("SOFTMAX", [x], model.tensor(shape, "int8", Quant(1 / 256, -128)), beta=1.0)
    model.op("REDUCE_MAX", [x, np.int32([1])], model.like(x, [1, 16, 16]))
    return bytes(model)


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0plus"])
def test_other_long_operators_pause_too(target, midge):
    figures = _bench(midge, _without_convolutions(), target)
    assert figures["slices"]["longest"] < 120_000
    assert figures["slices"]["total"] <= 1.1 * figures["invoke_cycles"]
