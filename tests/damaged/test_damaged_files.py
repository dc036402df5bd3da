"""Damage to the file, its tensors and its list of nodes. The message says what and where."""

import struct

import numpy as np
import pytest

from damaged.sound import (
    FILTER,
    INPUT,
    OUTPUT,
    chain,
    convolution,
    dense,
    depthwise,
    nested_ifs,
    single,
)
from support import Case, Model, assert_case, assert_refused, assert_run_fails, random_inputs


def assert_runs_like(m, sound):
    inputs = random_inputs(np.random.default_rng(1), m)
    assert_case(Case(m, inputs, oracle=lambda *_: Case(sound, inputs).expected))


@pytest.mark.parametrize("m", [convolution(), depthwise(), dense(), chain(3), nested_ifs(2)])
def test_the_models_are_sound_before_the_damage(m):
    assert_runs_like(m, m)


@pytest.mark.parametrize("length", [0, 6])
def test_shorter_than_a_header(length):
    assert_refused(bytes(dense())[:length], f"{length} bytes", "cut short")


def test_cut_in_half():
    data = bytes(convolution())
    assert_refused(data[: len(data) // 2], f"{len(data) // 2} bytes", "cut short")


def test_root_offset_outside():
    data = bytes(dense())
    assert_refused(struct.pack("<I", 1_000_000) + data[4:], "10000", f"{len(data)} bytes")


def test_wrong_identifier():
    assert_refused(bytes(dense()).replace(b"TFL3", b"ONNX"), "TFL3", "ONNX")


def test_wrong_schema_version():
    m = dense()
    m.root.version = 2
    assert_refused(m, "schema version is 2", "version 3")


def test_no_subgraphs():
    m = dense()
    m.root.subgraphs = []
    assert_refused(m, "no subgraph")


@pytest.mark.parametrize(
    ("tensor", "field", "value", "words"),
    [
        (FILTER, "buffer", 4000, ["weights", "buffer 4000", "3 buffers"]),
        (FILTER, "buffer", 2, ["weights", "459 bytes", "68"]),
        (FILTER, "buffer", 0, ["weights", "no constant"]),
        (FILTER, "type", 99, ["weights", "99"]),
        (OUTPUT, "shape", [1, -6, 7, 17], ["result", "-6", "axis 1"]),
        (OUTPUT, "shape", [1, 2, 2, 17], ["result", "size 2", "11"]),
        (INPUT, "shape", [1, 65536, 65536, 3], ["picture", "65536", "limit"]),
        (INPUT, "shape", [1] * 6 + [13, 9, 3], ["picture", "rank 9", "limit"]),
    ],
)
def test_tensor(tensor, field, value, words):
    m = convolution()
    setattr(m.raw.tensors[tensor], field, value)
    assert_refused(m, *words)


@pytest.mark.parametrize(
    ("tensor", "field", "values", "words"),
    [
        (INPUT, "scale", [np.nan], ["picture", "scale", "nan"]),
        (INPUT, "scale", [np.inf], ["picture", "scale", "inf"]),
        (INPUT, "scale", [-0.5], ["picture", "scale", "negative"]),
        (INPUT, "zeroPoint", [300], ["picture", "zero point 300", "int8"]),
        (OUTPUT, "scale", [0], ["result", "scale", "above 0"]),
        (FILTER, "scale", [0.1, 0.2], ["weights", "2 quantisation scales", "17"]),
        (FILTER, "scale", [0.1] * 16 + [np.nan], ["weights", "scale", "nan"]),
    ],
)
def test_quantisation(tensor, field, values, words):
    m = convolution()
    setattr(m.raw.tensors[tensor].quantization, field, values)
    assert_refused(m, *words)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("opcodeIndex", 77, ["operator code 77", "has 1"]),
        ("inputs", [0, 5000, 2], ["tensor 5000", "4 tensors"]),
        ("inputs", [0, -1, 2], ["CONV_2D", "input 1", "absent"]),
        ("inputs", [0], ["CONV_2D", "1 input", "at least 2"]),
        ("outputs", [-7], ["tensor -7", "4 tensors"]),
        ("outputs", [], ["CONV_2D", "0 outputs", "at least 1"]),
        ("outputs", [INPUT], ["picture", "written to"]),
        ("builtinOptions", None, ["CONV_2D", "options"]),
    ],
)
def test_node(field, value, words):
    m = convolution()
    setattr(m.raw.operators[0], field, value)
    assert_refused(m, "node 0", *words)


@pytest.mark.parametrize("field", ["inputs", "outputs"])
def test_graph_port_outside(field):
    m = convolution()
    setattr(m.raw, field, [900])
    assert_refused(m, "tensor 900", "4 tensors")


def test_read_before_written():
    m = chain(3)
    m.raw.operators[1:] = m.raw.operators[:0:-1]
    assert_refused(m, "node 1", "ADD", "sum_1", "earlier operator")


def test_read_but_never_written():
    m = chain(2)
    m.raw.operators[1].inputs[1] = m.tensor([4], name="stray").index
    assert_refused(m, "node 1", "ADD", "stray", "no input")


def test_a_result_that_is_a_constant():
    m = convolution()
    m.raw.tensors[OUTPUT].buffer = m.buffer(bytes(11 * 7 * 17))
    assert_refused(m, "node 0", "result", "constant")


def test_written_twice():
    m = chain(3)
    m.raw.operators[2].outputs = m.raw.outputs = m.raw.operators[0].outputs
    assert_refused(m, "node 2", "sum_0", "written")


def test_an_output_that_nothing_writes():
    m = chain(1)
    m.output(m.tensor([4], name="stray"))
    assert_refused(m, "stray")


def test_subgraph_outside():
    m = nested_ifs(1)
    m.raw.operators[0].builtinOptions.thenSubgraphIndex = 40
    assert_refused(m, "IF", "subgraph 40", "has 3")


@pytest.mark.parametrize("called", [0, 2, 3])
def test_subgraphs_that_call_themselves(called):
    m = nested_ifs(3)
    m.root.subgraphs[3].operators[0].builtinOptions.thenSubgraphIndex = called
    assert_refused(m, "IF", f"calls subgraph {called}", "itself")


def test_nesting_past_the_limit():
    assert_refused(nested_ifs(40), "nested", "limit")


@pytest.mark.slow
def test_more_operators_than_the_limit():
    assert_refused(chain(70_000), "7000", "limit")


def test_a_newer_operator_version():
    m = convolution()
    m.root.operatorCodes[0].version = 99
    assert_refused(m, "CONV_2D", "version 99")


def test_missing_operators_are_named_in_one_report():
    m = Model()
    x = m.input([4])
    x = m.custom("FlexErf", [x], m.like(x))
    x = m.op("ADD", [x, x], m.like(x))
    x = m.op("SEGMENT_SUM", [x], m.like(x))
    m.op(9000, [x], m.like(x))
    message = assert_refused(m, "FlexErf", "TensorFlow", "SEGMENT_SUM", "9000")
    assert "ADD" not in message


@pytest.mark.parametrize(("name", "words"), [("NoSuchOperator", []), ("ethos-u", ["NPU"])])
def test_custom_operator(name, words):
    m = Model()
    x = m.input([4])
    m.custom(name, [x], m.like(x))
    assert_refused(m, name, *words)


def test_a_while_that_never_ends():
    m = Model()
    condition, body = m.subgraph(), m.subgraph()
    value = condition.input([1])
    condition.op("EQUAL", [value, value], condition.tensor([1], "bool"))
    value = body.input([1])
    body.op("ADD", [value, [1.0]], body.like(value))
    x = m.input([1])
    m.op("WHILE", [x], m.like(x), cond_subgraph_index=1, body_subgraph_index=2)
    assert_run_fails(m, [np.float32([[0]])], "WHILE", "did not end", "100000 turns")


def test_names_cannot_send_codes_to_the_terminal():
    m = single("ADD", [(4,), (4,)], [3])
    m.raw.tensors[2].name = "\x1b[2Jresult%s%n"
    assert "\x1b" not in assert_refused(m, "result%s%n")


# What real converters have written is not damage.


def test_an_operator_code_in_the_old_field_alone():
    m = convolution()
    m.root.operatorCodes[0].builtinCode = 0
    assert_runs_like(m, convolution())


def test_a_depth_multiplier_of_zero():
    m = depthwise()
    m.raw.operators[0].builtinOptions.depthMultiplier = 0
    assert_runs_like(m, depthwise())


def test_tensors_without_names_and_unused_entries():
    m = convolution()
    m.tensor([2], "string")
    m.operator_code(9000, None, 1)
    for tensor in m.raw.tensors:
        tensor.name = None
    assert_runs_like(m, convolution())
