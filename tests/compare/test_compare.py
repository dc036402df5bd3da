import json

import numpy as np
import pytest

from cli.models import delay_line, passthrough
from compare.forms import DATA, WIDTH, Form
from support.builder import Model, Quant
from support.paths import ROOT

LAYERS = ("stem", "left", "right", "join", "head")
CORPUS = ROOT.parent / "shared" / "corpus"


def arguments(midge, first, second, data=DATA):
    models = midge.write("a.tflite", first), midge.write("b.tflite", second)
    return "compare", *models, "--input", midge.write("data.npy", data)


def compare(midge, first, second, *flags, data=DATA, status=0):
    run = midge(*arguments(midge, first, second, data), *flags, "--json", status=status)
    result = json.loads(run.stdout)
    assert result["agree"] == (status == 0) == (result["first_difference"] is None)
    return result


def node_rows(result):
    return {r["second"]["index"]: r for r in result["layers"] if r["second"]["kind"] == "node"}


def assert_matched(result, first, second):
    rows = node_rows(result)
    found = {name: rows[second.node[name]]["first"]["index"] for name in LAYERS}
    assert found == {name: first.node[name] for name in LAYERS}


def plus(offsets, dtype="float32"):
    model = Model()
    x = model.input([len(offsets)], dtype)
    model.op("ADD", [x, model.constant(offsets, dtype)], model.like(x))
    return model


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {}),
        ({}, {"float_ports": True}),
        ({"fused": False}, {"float_ports": True, "right_first": True}),
        ({"separate_bias": True}, {"right_first": True}),
        ({"separate_bias": True, "fused": False}, {}),
        ({"detour": True}, {"right_first": True}),
    ],
    ids=str,
)
def test_matches_the_layers_of_a_float_and_a_quantised_form_without_names(midge, first, second):
    floats, integers = Form(**first), Form(int8=True, **second)
    for a, b in ((floats, integers), (integers, floats)):
        result = compare(midge, a, b)
        if "detour" in first and a is integers:
            assert node_rows(result)[b.node["stem"] + 1]["first"] is None
        assert_matched(result, a, b)
        assert 0 < max(row["relative_error"] or 0 for row in result["layers"]) < 0.05


@pytest.mark.parametrize("layer", ["stem", "left", "right", "head"])
def test_names_the_damaged_layer_although_its_values_match_nothing(midge, layer):
    good = Form(fused=False)
    bad = Form(int8=True, float_ports=True, right_first=True, damaged=layer)
    result = compare(midge, good, bad, status=1)
    assert_matched(result, good, bad)
    assert result["first_difference"]["second"]["index"] == bad.node[layer]
    text = midge(*arguments(midge, good, bad), status=1).stdout
    assert f"The first to differ is node {bad.node[layer]} (FULLY_CONNECTED" in text


def test_counts_the_values_that_a_narrow_range_clips(midge):
    form = Form(int8=True, narrowed="left")
    row = compare(midge, Form(), form, status=1)["first_difference"]
    values = form.values["left"]
    assert row["second"]["index"] == form.node["left"]
    assert row["clipped"] == np.sum(values > values.max() / 4 * 256 / 255) > 0
    assert "Calibrate" in midge(*arguments(midge, Form(), form), status=1).stdout


def test_errors_are_those_that_numpy_gives(midge):
    quant = Quant(1 / 64, 3)
    first, second = passthrough([1, WIDTH], "float32"), passthrough([1, WIDTH], "int8", quant)
    result = compare(midge, first, second)
    error = np.abs(np.round(DATA * 64) / 64 - DATA).astype("float64").ravel()
    rms = np.sqrt(np.mean(error**2))
    assert result["steps"] == len(DATA)
    assert [row["second"]["kind"] for row in result["layers"]] == ["input", "node", "output"]
    for row in result["layers"]:
        assert (row["count"], row["max_error_index"]) == (error.size, error.argmax())
        assert row["max_error"] == pytest.approx(error.max())
        assert row["max_error_steps"] == pytest.approx(error.max() * 64)
        assert row["rms_error"] == pytest.approx(rms)
        assert row["relative_error"] == pytest.approx(rms / np.sqrt(np.mean(DATA**2)))
    relative = result["layers"][0]["relative_error"]
    compare(midge, first, second, "--tolerance", relative * 1.01)
    compare(midge, first, second, "--tolerance", relative * 0.99, status=1)


@pytest.mark.parametrize(
    ("dtype", "a", "b", "status"),
    [
        ("int32", [10**6, 0], [10**6, 1], 1),
        ("int64", [2**60, 0], [2**60 + 1, 0], 1),
        ("float32", [1, 2], [1, 2.00001], 0),
        ("float32", [1, 2], [1, 2.01], 1),
        ("float32", [0, 0], [0, 1e-20], 1),
        ("float32", [1, 2], [1, np.nan], 1),
        ("float32", [np.inf, 2], [1, 2], 1),
        ("float32", [np.inf, np.nan, 1], [np.inf, np.nan, 1.00001], 0),
    ],
)
def test_integers_must_be_equal_and_floats_close(midge, dtype, a, b, status):
    data = np.zeros(len(a), dtype)
    result = compare(midge, plus(a, dtype), plus(b, dtype), data=data, status=status)
    assert node_rows(result)[0]["unequal"] == 1


@pytest.mark.parametrize(("offset", "status"), [(1e-6, 0), (1e-2, 1)])
def test_what_is_left_when_a_sum_cancels_is_held_against_its_terms(midge, offset, status):
    def model(offset):
        m = Model()
        x = m.input([1, WIDTH])
        rest = m.op("SUB", [m.op("ADD", [x, [offset]], m.like(x)), x], m.like(x))
        m.op("ADD", [m.op("SQUARE", [rest], m.like(x)), x], m.like(x))
        return m

    rows = node_rows(compare(midge, model(1e-7), model(offset), status=status))
    assert rows[1]["unequal"] > 0 and rows[1]["differs"] == bool(status)


def test_an_input_file_need_suit_only_one_model(midge):
    levels = np.arange(-12, 12, dtype="int8")[np.newaxis]
    first = passthrough([1, WIDTH], "float32")
    result = compare(midge, first, passthrough([1, WIDTH], "int8", Quant(0.3, 5)), data=levels)
    assert [row["unequal"] for row in result["layers"]] == [0, 0, 0]


def test_ports_that_a_converter_shuffled_are_matched_by_name(midge):
    def model(names):
        m = Model()
        given = {name: m.input([size], name=name) for name, size in names}
        for name, size in names:
            m.output(m.op("ABS", [given[name]], m.tensor([size], name=f"abs {name}")))
        return m

    names = [("x", 3), ("y", 5)]
    y = midge.write("y.npy", np.arange(5, dtype="float32"))
    result = compare(midge, model(names), model(names[::-1]), y, data=np.ones(3, "float32"))
    assert [row["first"]["index"] for row in result["layers"]] == [1, 0] * 3


def test_an_output_without_a_counterpart_is_a_difference(midge):
    first, second = plus([1.0, 2.0]), Model()
    second.op("TILE", [second.input([2]), [2]], second.tensor([4]))
    result = compare(midge, first, second, data=np.ones(2, "float32"), status=1)
    assert result["first_difference"]["second"]["kind"] == "output"
    assert [source["kind"] for source in result["only_in_first"]] == ["node", "output"]


def test_an_output_that_the_second_model_lacks_is_a_difference(midge):
    first, second = plus([1.0, 2.0]), plus([1.0, 2.0])
    first.raw.outputs.append(0)
    run = midge(*arguments(midge, first, second, np.ones(2, "float32")), status=1)
    assert "counterpart" in run.stdout


def test_modes_agree_over_a_sequence_with_state(midge):
    model = midge.write("m.tflite", delay_line())
    data = midge.write("data.npy", np.ones((3, 2), "float32"))
    result = midge.json("compare", model, "--with-mode", "compile", "--input", data)
    assert result["second"]["mode"] == "compile"
    assert node_rows(result)[1]["second"]["operator"] == "READ_VARIABLE"
    assert {(row["count"], row["unequal"]) for row in result["layers"]} == {(6, 0)}


def test_an_emulated_core_agrees_with_the_host(midge):
    form = Form(int8=True)
    flags = "--with-target", "cortex-m4", "--with-mode", "compile"
    run = midge("compare", midge.write("m.tflite", form), *flags)
    assert f"All {len(LAYERS) + 2} compared tensors are equal" in run.stdout


@pytest.mark.slow
def test_finds_the_layer_that_compiler_flags_change(midge):
    model = Model()
    x = model.op("ABS", [model.input([1, WIDTH])], model.tensor([1, WIDTH]))
    weights = np.random.default_rng(1).normal(size=(WIDTH, WIDTH)).astype("float32")
    model.op("FULLY_CONNECTED", [x, weights, None], model.like(x))
    # The small build has the portable kernel, which sums in another order.
    flags = "--target", "cortex-m4", "--with-cflags=-DMIDGE_SMALL", "--tolerance", 0, "--json"
    run = midge("compare", midge.write("m.tflite", model), *flags, status=1)
    assert json.loads(run.stdout)["first_difference"]["second"]["operator"] == "FULLY_CONNECTED"


def test_refuses_models_whose_inputs_do_not_correspond(midge):
    one = midge.write("one.tflite", passthrough([4], "float32"))
    for other, words in (
        (passthrough([5], "float32"), "float32 (5,)"),
        (passthrough([4], "int32"), "int32 (4,)"),
        (passthrough([4], "float32", count=2), "takes 2"),
    ):
        assert words in midge.refusal("compare", one, midge.write("other.tflite", other))


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--with-mode", "interpret"],
        ["--with-cflags=-O2"],
        ["m.tflite", "--tolerance", "-1"],
        ["m.tflite", "--tolerance", "nan"],
        ["m.tflite", "--trace", "log"],
        ["--trace", "log", "--with-target", "cortex-m4"],
        ["--with-mode", "compile", "--invoke", "1"],
    ],
    ids=str,
)
def test_wrong_usage(midge, flags):
    midge("compare", midge.write("m.tflite", Form()), *flags, status=2)


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.exists(), reason="there is no corpus")
@pytest.mark.parametrize("name", ["hello_world", "mnist_lstm", "resnet"])
def test_every_layer_of_a_real_quantised_model_is_matched(midge, name):
    floats, integers = (CORPUS / "real" / case / "model.tflite" for case in (f"{name}_float", name))
    result = midge.json("compare", floats, integers, "--tolerance", 1e9)
    for row in node_rows(result).values():
        assert row["first"]["operator"] == row["second"]["operator"]
