"""`midge stack` on Midge's own firmware, with no hints."""

import re

import numpy as np
import pytest

from support import Model, Quant
from support.builds import build_in_preset
from support.emulator import TARGETS
from support.paths import MIDGE, ROOT
from tools import kernel_stacks
from tools.benchmark_models import benchmark_models

CORPUS = sorted((ROOT.parent / "shared" / "corpus" / "real").glob("*/model.tflite"))
SLOW = pytest.mark.slow


def painted_and_proved(midge, model, target="cortex-m4", mode="interpret", level="-Os"):
    flags = [] if level == "-Os" else [f"--cflags={level}"]
    options = ["--target", target, "--mode", mode, "--save-firmware", "f.elf", *flags]
    painted = midge.json("bench", midge.write("m.tflite", model), *options)["stack_bytes"]
    return painted, midge.json("stack", "f.elf")


def assert_bounds(midge, model, target, mode, level):
    painted, report = painted_and_proved(midge, model, target, mode, level)
    # Painting starts below main(), and the bound at the entry point.
    chain = report["roots"][0]["chain"]
    below_main = [link["function"] for link in chain].index("main") + 1
    assert painted <= sum(link["bytes"] for link in chain[below_main:])
    if level == "-O2":
        assert report["stack_bytes"] <= 1.25 * painted
    assert report["allocations"] == []


@pytest.mark.parametrize(
    "name, target, mode, level",
    [
        ("autoencoder", "cortex-m4", "interpret", "-O2"),
        ("autoencoder", "cortex-m4", "compile", "-O0"),
        *[("separable", target, "interpret", "-Os") for target in ("cortex-m4", "rv32imc")],
        *[("separable", target, "compile", "-Os") for target in ("cortex-m0plus", "cortex-m55")],
    ],
)
def test_the_bound_covers_the_painted_stack(midge, name, target, mode, level):
    assert_bounds(midge, benchmark_models()[name], target, mode, level)


@SLOW
@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.parent.name)
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
@pytest.mark.parametrize("mode", ["interpret", "compile"])
def test_the_bound_covers_every_real_model(midge, mode, level, path):
    assert_bounds(midge, path.read_bytes(), "cortex-m4", mode, level)


@SLOW
@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.parent.name)
@pytest.mark.parametrize("target", ["cortex-m0plus", "cortex-m55", "rv32imc"])
def test_the_bound_is_close_with_each_family_of_kernels(midge, target, path):
    assert_bounds(midge, path.read_bytes(), target, "interpret", "-O2")


def dense(constant_input, width):
    m = Model()
    x = m.input([1, width], "float32")
    weights = m.constant(np.ones((2, width), "float32"))
    source = m.constant(np.ones((1, width), "float32")) if constant_input else x
    y = m.op("FULLY_CONNECTED", [source, weights, None], m.tensor([1, 2], "float32"))
    m.output(y, x)
    return m


def deepest_chain(report):
    return " ".join(link["function"] for link in report["roots"][0]["chain"])


@pytest.mark.parametrize(
    "folds, width, through",
    [(False, 256, set()), (False, 2, {"LowerOnStack"}), (True, 256, {"Evaluate"})],
)
def test_set_ups_deep_paths_count_if_the_model_takes_them(midge, folds, width, through):
    painted, report = painted_and_proved(midge, dense(folds, width))
    assert set(re.findall("LowerOnStack|Evaluate", deepest_chain(report))) == through
    general = midge.json("stack", "f.elf", "--any-model")
    assert painted <= report["stack_bytes"] < general["stack_bytes"] < report["recommended_bytes"]
    assert report["any_model_stack_bytes"] == general["stack_bytes"]


@pytest.mark.parametrize("channels", [1, 8])
def test_a_depthwise_layer_counts_as_a_convolution_if_it_is_one(midge, channels):
    m = Model()
    x = m.input([1, 12, 12, channels], "int8", Quant(0.5))
    taps = m.constant(np.ones((1, 5, 5, 8), "int8"), quant=Quant(0.01))
    y = m.tensor([1, 8, 8, 8], "int8", Quant(0.5))
    options = {"stride_w": 1, "stride_h": 1, "depth_multiplier": 8 // channels, "padding": "VALID"}
    m.op("DEPTHWISE_CONV_2D", [x, taps, None], y, **options)
    painted, report = painted_and_proved(midge, m, "cortex-m55")
    assert ("OfferConv" in deepest_chain(report)) == (channels == 1)
    assert painted <= report["stack_bytes"] <= 1.25 * painted


def test_control_flow_recurses_to_its_limit(midge):
    m = graph = Model()
    for _ in range(8):
        inner = m.subgraph()
        condition = graph.input([1], "bool")
        result = graph.tensor([1], "bool")
        branches = {"then_subgraph_index": inner.index, "else_subgraph_index": inner.index}
        graph.op("IF", [condition, condition], result, **branches)
        graph = inner
    graph.op("LOGICAL_NOT", [graph.input([1], "bool")], graph.tensor([1], "bool"))
    painted, report = painted_and_proved(midge, m)
    assert deepest_chain(report).count("Flow::Inline") == 8
    assert painted <= report["stack_bytes"] <= 1.25 * painted


@pytest.mark.parametrize(
    "example, root, callee",
    [
        ("sine", "AllocateTensors", "midge::Prepare*"),
        ("sine", "AllocateTensors", "midge::tflm::Loader::PlanActivations"),
        ("keyword", "Invoke", "midge::dsp::*(midge::Call&)"),
        ("picture", "Invoke", "*::EndEvent"),
    ],
)
def test_tflms_api_needs_no_hints(midge, example, root, callee):
    """The callee is made deep, so the bound shows whether the pointers lead to it."""
    elf = build_in_preset("cortex-m4", example) / "examples" / example
    roots = ["--root", "Reset_Handler", f"tflite::MicroInterpreter::{root}"]
    report = midge.json("stack", elf, *roots, "--assume", f"{callee}=50000")
    assert [50000 < found["bytes"] < 55000 for found in report["roots"]] == [True, True]


@pytest.mark.parametrize(
    "target", [pytest.param(t, marks=() if t == "cortex-m55" else SLOW) for t in TARGETS]
)
def test_a_compiled_header_states_a_close_bound(midge, target):
    painted_and_proved(midge, benchmark_models()["separable"], target, "compile")
    # The header speaks of its own calls, without the frames of the firmware above them.
    report = midge.json("stack", "f.elf", "--root", "model0_init", "--root", "model0_invoke")
    midge("compile", "m.tflite", "--target", target, "--name", "net", "-o", "net")
    header = (midge.folder / "net" / "net.h").read_text()
    stated, monitored = map(int, re.findall(r"#define NET_\w*STACK_BYTES (\d+)", header))
    assert report["stack_bytes"] <= stated <= 1.35 * report["stack_bytes"]
    assert stated < monitored


def table():
    rows = re.findall(r'\{"(.+)", \{(.+)\}\}', kernel_stacks.TABLE.read_text())
    return {name: [int(cell) for cell in cells.split(",")] for name, cells in rows}


def test_the_headers_table_lists_every_kernel():
    sources = "".join(path.read_text() for path in (ROOT / "src" / "ops").rglob("*.cc"))
    used = set(re.findall(r"MIDGE_KERNEL\((\w+::\w+)\)", sources))
    assert len(used) > 100
    assert used - set(table()) == set(), "run tools/kernel_stacks.py"


@SLOW
def test_the_headers_table_is_up_to_date():
    measured = kernel_stacks.measure(MIDGE, "dsp", "cortex-m4", "-Os")
    stated = table()
    stale = {name for name, need in measured.items() if need > stated[name][0]}
    assert not stale, "run tools/kernel_stacks.py"
