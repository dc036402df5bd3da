"""Each pass does its work, and the outputs stay TFLM's."""

import numpy as np
import pytest

from compiler.networks import Network, bulging
from support import (
    Case,
    Model,
    Quant,
    assert_matches,
    between,
    case,
    chance,
    pick,
    random_inputs,
)
from support.emulator import Job, run_jobs
from support.midge import bench


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def kernels(model, *flags):
    """The kernel of each node of the original model, without its namespace."""
    rows = bench(model, "--mode", "compile", *flags)["operators"]
    return [(row["kernel"] or "").partition("::")[2] for row in rows]


def macs(model, *flags):
    return sum(row["macs"] or 0 for row in bench(model, *flags)["operators"])


@case
def padded(rng):
    net = Network(rng, [1, between(rng, 3, 9), between(rng, 3, 9), pick(rng, [1, 3, 4, 8])])
    x = net.input
    for _ in range(2):
        x = net.pad(x, rng.integers(0, 5, [2, 2]).tolist())
        options = {"stride": between(rng, 1, 2), "padding": pick(rng, ["SAME", "VALID"])}
        options["size"] = pick(rng, [size for size in (1, 3, 5) if size <= min(x.shape[1:3])])
        x = net.conv(x, 8, **options) if chance(rng) else net.depthwise(x, **options)
    return net.model


def test_a_pad_before_a_convolution_needs_no_step(rng):
    net = Network(rng, [1, 6, 6, 4])
    x = net.conv(net.pad(net.input, [[1, 2], [0, 1]]), 4, padding="VALID")
    net.pool(net.pad(x, [[1, 1], [1, 1]]))
    before_conv, _, before_pool, _ = kernels(net.model)
    assert not before_conv
    assert before_pool, "a pool leaves padding out of its window, so it cannot stand in for PAD"


@case
def byte_functions(rng):
    net = Network(rng, [1, 5, 5, 4])
    x = net.conv(net.input, 8)
    for _ in range(between(rng, 1, 4)):
        if chance(rng, 0.2):
            x = net.add(x, net.model.constant([17], "int8", x.quant))
        else:
            x = net.unary(pick(rng, ["RELU", "RELU6", "LOGISTIC", "TANH", "HARD_SWISH"]), x)
        if chance(rng, 0.3):
            net.model.output(x)
    net.model.output(net.conv(x, 4))
    return net.model


def test_a_chain_of_byte_functions_is_one_table(rng):
    net = Network(rng, [1, 5, 5, 4])
    net.unary("TANH", net.unary("LOGISTIC", net.unary("HARD_SWISH", net.input)))
    assert kernels(net.model) == ["", "", "LookUp"]
    assert all(kernels(net.model, "--keep-tensors"))


def test_conversions_that_undo_each_other_need_no_step():
    m = Model()
    x = m.input([40], "int8", Quant(0.5, -3))
    m.op("QUANTIZE", [m.op("QUANTIZE", [x], m.tensor([40], "uint8", Quant(0.5, 125)))], m.like(x))
    assert kernels(m) == ["", ""]


@pytest.mark.parametrize("name", ["RELU", "RELU6"])
def test_a_clamp_fuses_into_its_layer(rng, name):
    net = Network(rng, [1, 5, 5, 4])
    net.unary(name, net.conv(net.input, 4))
    assert kernels(net.model)[1] == ""


@case
def float_clamps(rng):
    m = Model()
    x = m.input([3, 9])
    x = m.op(pick(rng, ["ADD", "SUB", "MUL"]), [x, m.input([9])], m.like(x))
    if chance(rng):
        m.output(x)
    m.output(m.op(pick(rng, ["RELU", "RELU6"]), [x], m.like(x)))
    return m


def weights_in_float16(rng):
    m = Model()
    x = m.input([1, 16])
    halves = m.constant(rng.normal(size=[8, 16]), "float16")
    weights = m.op("DEQUANTIZE", [halves], m.tensor([8, 16]))
    m.op("FULLY_CONNECTED", [x, weights, None], m.tensor([1, 8]))
    return m


def test_constants_fold_unless_flash_matters_most(rng):
    model = weights_in_float16(rng)
    assert kernels(model)[0] == ""
    assert kernels(model, "--optimize", "flash")[0] != ""


@case(sample=range(3))
def pruned(rng, sample):
    net = Network(rng, [1, 7, 6, 3], pruned=pick(rng, [0.3, 0.6, 0.9]))
    x = net.conv(net.input, 16, activation=pick(rng, ["NONE", "RELU"]))
    for _ in range(between(rng, 1, 4)):
        activation = pick(rng, ["NONE", "RELU", "RELU6"])
        x = pick(
            rng,
            [
                lambda x, a: net.conv(x, pick(rng, [10, 16]), pick(rng, [1, 3]), activation=a),
                lambda x, a: net.depthwise(x, activation=a),
                lambda x, a: net.add(x, net.conv(x, x.shape[3], 1, activation=a)),
                lambda x, a: net.unary("HARD_SWISH", x),
                lambda x, a: net.pool(x),
            ],
        )(x, activation)
    net.dense(net.dense(x, 12), 5)
    return net.model


def test_dead_channels_are_not_computed(rng):
    net = Network(rng, [1, 6, 6, 4], pruned=0.5)
    x = net.conv(net.conv(net.input, 16, 1), 16, 1)
    net.pruned = 0
    net.conv(x, 4, 1)
    assert macs(net.model) == 36 * (4 * 16 + 16 * 16 + 16 * 4)
    assert macs(net.model, "--mode", "compile") == 36 * (4 * 8 + 8 * 8 + 8 * 4)


def test_a_channel_that_nothing_reads_is_not_computed():
    m = Model()
    quant = Quant(1.0, 0)
    x = m.input([1, 4], "int8", quant)
    first = m.constant(np.ones([12, 4]), "int8", Quant(0.1))
    second = m.constant(np.eye(4, 12), "int8", Quant(0.4))
    x = m.op("FULLY_CONNECTED", [x, first, None], m.tensor([1, 12], "int8", quant))
    m.op("FULLY_CONNECTED", [x, second, None], m.tensor([1, 4], "int8", quant))
    assert macs(m, "--mode", "compile") == 4 * 4 + 4 * 4


def test_branches_are_finished_one_at_a_time(midge):
    m = Model()
    x = m.input([1, 8])
    wide = [m.op("TILE", [x, [100, 1]], m.tensor([100, 8])) for _ in range(3)]
    m.output(*(m.op("SUM", [w, [0]], m.tensor([8])) for w in wide))
    name = midge.write("m.tflite", m)
    assert midge.json("plan", name, "--mode", "compile")["arena_bytes"] < 2 * 3200
    assert midge.json("plan", name)["arena_bytes"] > 3 * 3200


@case(sample=range(3))
def streamed(rng, sample):
    net = Network(rng, [1, between(rng, 9, 20), between(rng, 6, 12), 2])
    x = net.conv(net.input, 16, stride=between(rng, 1, 2))
    for _ in range(between(rng, 1, 4)):
        size = pick(rng, [n for n in (1, 2, 3, 5) if n <= min(x.shape[1:3])])
        window = {"size": size, "stride": pick(rng, [1, 1, 2, 3])}
        window["padding"] = pick(rng, ["SAME", "VALID"])
        x = pick(
            rng,
            [
                lambda x, w: net.conv(x, 16, **w),
                lambda x, w: net.conv(x, 16, dilation=2),
                lambda x, w: net.depthwise(x, **w),
                lambda x, w: net.pool(x, **w),
                lambda x, w: net.add(net.conv(x, 16, **w), net.depthwise(x, **w)),
                lambda x, w: net.add(x, net.conv(net.conv(x, 16), 16)),
                lambda x, w: net.unary("HARD_SWISH", x),
            ],
        )(x, window)
    net.conv(x, 2, 1)
    return net.model


@pytest.mark.parametrize("target", ["host", "cortex-m4"])
def test_streaming_lowers_the_peak(rng, target):
    model = bulging(rng)
    example = Case(model, random_inputs(rng, model))
    plain, lean = (
        run_jobs([Job(model, example.inputs)], target, compile_for=goal)[0]
        for goal in ("flash", "ram")
    )
    assert lean.arena_bytes < plain.arena_bytes / 3
    assert_matches(lean.outputs, example.expected)


def test_a_ram_limit_is_met_or_the_least_is_named(rng, midge):
    plan = ["plan", midge.write("m.tflite", bulging(rng)), "--mode", "compile", "--ram-limit"]
    assert 8000 < midge.json(*plan, "20K")["arena_bytes"] <= 20 * 1024
    message = midge.refusal(*plan, "1000")
    least = int(message.partition("smallest takes ")[2].partition(".")[0].replace(",", ""))
    assert midge.json(*plan, least)["arena_bytes"] == least
    assert f"{least:,}" in midge.refusal(*plan, least - 1)
