"""Sound models for the tests to damage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from support import Graph, Model, Quant

# The tensors of convolution(), depthwise() and dense(), by index.
INPUT, FILTER, BIAS, OUTPUT = range(4)


def _layer(
    name: str, source: list[int], filters: list[int], result: list[int], **options: Any
) -> Model:
    m = Model()
    channels = result[-1]
    axis = 3 if name == "DEPTHWISE_CONV_2D" else 0
    x = m.input(source, "int8", Quant(0.1, 3), name="picture")
    weights = m.constant(
        np.ones(filters), "int8", Quant([0.01] * channels, 0, axis), name="weights"
    )
    bias = m.constant([7] * channels, "int32", Quant([0.001] * channels), name="offsets")
    m.op(name, [x, weights, bias], m.tensor(result, "int8", Quant(0.2), name="result"), **options)
    return m


def convolution() -> Model:
    options = {"padding": "VALID", "stride_h": 1, "stride_w": 1}
    return _layer("CONV_2D", [1, 13, 9, 3], [17, 3, 3, 3], [1, 11, 7, 17], **options)


def depthwise() -> Model:
    options = {"padding": "SAME", "stride_h": 1, "stride_w": 1, "depth_multiplier": 2}
    return _layer("DEPTHWISE_CONV_2D", [1, 4, 4, 7], [1, 3, 3, 14], [1, 4, 4, 14], **options)


def dense() -> Model:
    return _layer("FULLY_CONNECTED", [1, 23], [11, 23], [1, 11])


def single(name: str, inputs: Sequence[Any], result: Sequence[int], **options: Any) -> Model:
    """One float operator. A tuple among the inputs is an input's shape, and a list a constant."""
    m = Model()
    operands = [m.input(value) if isinstance(value, tuple) else value for value in inputs]
    m.op(name, operands, m.tensor(result, name="result"), **options)
    return m


def chain(length: int) -> Model:
    m = Model()
    x = m.input([4], name="first")
    for index in range(length):
        x = m.op("ADD", [x, x], m.tensor([4], name=f"sum_{index}"))
    return m


def _add_leaf(graph: Graph) -> None:
    graph.input([1], "bool")
    x = graph.input([4])
    graph.op("ADD", [x, x], graph.like(x))


def nested_ifs(depth: int) -> Model:
    """Each IF's first branch is the next subgraph from 2 on, and its second is subgraph 1."""
    m = Model()
    _add_leaf(m.subgraph())
    graph: Graph = m
    for _ in range(depth):
        inner = m.subgraph()
        condition, x = graph.input([1], "bool"), graph.input([4])
        operands = [condition, condition, x]
        graph.op(
            "IF", operands, graph.like(x), then_subgraph_index=inner.index, else_subgraph_index=1
        )
        graph = inner
    _add_leaf(graph)
    return m
