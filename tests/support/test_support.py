"""The test tools themselves: they build what is asked for, and their checks can fail."""

import numpy as np
import pytest

from support import (
    BEYOND,
    Model,
    OracleError,
    Quant,
    assert_matches,
    run_litert,
    run_tflm,
)

both_oracles = pytest.mark.parametrize("run", [run_tflm, run_litert])


@both_oracles
def test_options_and_steps_reach_the_oracle(run):
    m = Model()
    x = m.input([2])
    m.op("ADD", [x, [1.0, -5.0]], m.like(x), activation="RELU")
    assert run(m, [np.float32([[1, 2], [3, 9]])])[0].tolist() == [[2, 0], [4, 4]]


def test_int4_weights_are_packed_low_nibble_first():
    m = Model()
    x = m.input([1, 3], "int8", Quant(1))
    weights = m.constant([[1, -2, 7]], "int4", Quant(1))
    m.op("FULLY_CONNECTED", [x, weights, None], m.like(x, [1, 1]))
    assert run_tflm(m, [np.int8([[[1, 10, 3]]])])[0].item() == 1 - 20 + 21


@both_oracles
def test_subgraphs(run):
    m = Model()
    branches = [m.subgraph(), m.subgraph()]
    for branch, name in zip(branches, ["NEG", "SQUARE"], strict=True):
        x = branch.input([1])
        branch.op(name, [x], branch.like(x))
    condition, x = m.input([1], "bool"), m.input([1])
    m.op("IF", [condition, x], m.like(x), then_subgraph_index=1, else_subgraph_index=2)
    inputs = [np.array([[True], [False]]), np.float32([[3], [3]])]
    assert run(m, inputs)[0].tolist() == [[-3], [9]]


def test_constants_are_aligned():
    m = Model()
    for size in (5, 6, 7):
        m.constant(np.full(size, 0xA0 + size, np.uint8))
    assert [bytes(m).index(bytes([0xA0 + size] * size)) % 16 for size in (5, 6, 7)] == [0, 0, 0]


def test_a_crash_of_the_oracle_is_an_exception():
    m = Model()
    x = m.input([1, 2, 2, 1])
    m.op("CONV_2D", [x, None, None], m.like(x))
    with pytest.raises(OracleError):
        run_tflm(m, [np.zeros((1, 1, 2, 2, 1), np.float32)])


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (np.int8([1]), np.int8([2])),
        (np.int8([1]), np.int16([1])),
        (np.int8([[1]]), np.int8([1])),
        (np.float32([100, 0.02]), np.float32([100, 0])),
        (np.float32([np.nan]), np.float32([1])),
        (np.float32([np.inf, 5]), np.float32([np.inf, 1])),
    ],
)
def test_differences_are_found(found, expected):
    with pytest.raises(AssertionError):
        assert_matches([found], [expected])


def test_tolerances():
    assert_matches([np.float32([100, 0.005, np.nan])], [np.float32([100, 0, np.nan])])
    assert_matches([np.int8([3])], [np.int8([1])], BEYOND)
    with pytest.raises(AssertionError):
        assert_matches([np.int8([127])], [np.int8([-128])], BEYOND)
