"""Small models that show what the command did with its input."""

from collections.abc import Sequence

import numpy as np

from support.builder import Model, Quant


def passthrough(
    shape: Sequence[int], dtype: str, quant: Quant | None = None, count: int = 1, name: str = "x"
) -> Model:
    """Each output is the input of the same number."""
    model = Model()
    for _ in range(count):
        source = model.input(shape, dtype, quant, name=name)
        model.output(model.op("RESHAPE", [source], model.like(source), new_shape=list(shape)))
    return model


def two_dense_layers() -> Model:
    """64 inputs, 32 hidden values and 4 outputs, with a reshape in between."""
    rng = np.random.default_rng(1)
    model = Model()
    values = model.input([1, 64], "int8", Quant(0.1, 3))
    for width, scale in ((32, 0.5), (4, 2.0)):
        weights = rng.integers(-127, 128, (width, values.shape[-1]))
        result = model.tensor([1, width], "int8", Quant(scale, -1))
        model.op(
            "FULLY_CONNECTED", [values, model.constant(weights, "int8", Quant(0.01)), None], result
        )
        values = result
        if width == 32:
            values = model.op("RESHAPE", [result], model.like(result), new_shape=[1, width])
    return model


def loop_while_input() -> Model:
    """Loops for ever if its input is true, and not at all otherwise."""
    model = Model()
    for graph in (model.subgraph(), model.subgraph()):
        graph.output(graph.input([1], "bool"))
    flag = model.input([1], "bool")
    model.op("WHILE", [flag], model.like(flag), cond_subgraph_index=1, body_subgraph_index=2)
    return model


def delay_line() -> Model:
    """Gives the input of the step before, starting from zero."""
    model = Model()
    value = model.input([2], "float32")
    handle = model.op("VAR_HANDLE", [], model.tensor([], "resource"), shared_name="last")
    model.output(model.op("READ_VARIABLE", [handle], model.like(value)))
    model.op("ASSIGN_VARIABLE", [handle, value], [])
    return model
