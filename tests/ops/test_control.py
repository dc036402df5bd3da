"""Reshapes, shape arithmetic, control flow and resource variables."""

import numpy as np

from support import (
    Case,
    Model,
    assert_case,
    assert_refused,
    assert_run_fails,
    between,
    case,
    pick,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
)


def steps(values, dtype):
    return np.array(values, dtype)


@case
def reshapes(rng):
    m = Model()
    dtype = pick(rng, ["int8", "int16", "float32"])
    quant = None if dtype == "float32" else random_quant(rng, dtype)
    a, b = between(rng, 2, 5), between(rng, 2, 5)
    x = m.input([a, 1, b], dtype, quant)
    x = m.op("SQUEEZE", [x], m.like(x, [a, b]), squeeze_dims=pick(rng, [[], [1], [-2]]))
    x = m.op("EXPAND_DIMS", [x, [-1]], m.like(x, [a, b, 1]))
    m.op("RESHAPE", [x, [b, -1]], m.like(x, [b, a]))
    return m


@case
def shape(rng):
    m = Model()
    x = m.input(random_shape(rng))
    m.op("SHAPE", [x], m.tensor([len(x.shape)], "int32"), out_type=2)
    return m


@case
def open_batch(rng):
    """The reshape's sizes come from the input's shape, and its stored shape is a placeholder."""
    m = Model()
    rows, columns = between(rng, 2, 5), between(rng, 2, 5)
    x = m.input([1, rows, columns], signature=[-1, rows, columns])
    sizes = m.op("SHAPE", [x], m.tensor([3], "int32"), out_type=2)
    sizes = m.op("GATHER", [sizes, [2, 1]], m.tensor([2], "int32"))
    y = m.op("RESHAPE", [x, sizes], m.tensor([1, 1], signature=[-1, -1]))
    m.op("ADD", [y, y], m.tensor([1, 1], signature=[-1, -1]))
    return Case(m, random_inputs(rng, m), oracle=lambda x: [2 * x.reshape(-1, columns, rows)])


def binary_branch(m, name, shape):
    g = m.subgraph()
    a, b = g.input(shape), g.input(shape)
    g.op(name, [a, b], g.like(a))
    return g.index


@case
def if_else(rng):
    m = Model()
    shape = random_shape(rng)
    condition, a, b = m.input([1], "bool"), m.input(shape), m.input(shape)
    branches = binary_branch(m, "ADD", shape), binary_branch(m, "MUL", shape)
    y = m.op(
        "IF",
        [condition, a, b],
        m.like(a),
        then_subgraph_index=branches[0],
        else_subgraph_index=branches[1],
    )
    m.op("SUB", [y, a], m.like(a))
    data = [random_values(rng, [3, *shape], "float32") for _ in range(2)]
    return Case(m, [steps([[True], [False], [True]], bool), *data])


def add_countdown(m, graph, count, values, fill_body):
    """A WHILE that runs `count` times. `fill_body` maps the body's values to their next ones."""
    condition, body = m.subgraph(), m.subgraph()
    counters = [g.input([1], "int32") for g in (condition, body)]
    carried = [[g.input(v.shape) for v in values] for g in (condition, body)]
    condition.op("GREATER", [counters[0], [0]], condition.tensor([1], "bool"))
    fewer = body.op("ADD", [counters[1], [-1]], body.like(counters[1]))
    body.output(fewer, *fill_body(body, *carried[1]))
    outputs = [graph.tensor([1], "int32"), *(graph.like(v) for v in values)]
    return graph.op(
        "WHILE",
        [count, *values],
        outputs,
        cond_subgraph_index=condition.index,
        body_subgraph_index=body.index,
    )[1:]


@case
def while_swapping_its_values(rng):
    """Fibonacci: one result is another value's old content, and a third passes through."""
    m = Model()
    size = between(rng, 1, 9)
    count = m.input([1], "int32")
    values = [m.input([size]) for _ in range(3)]

    def turn(body, a, b, c):
        total = body.op("ADD", [a, b], body.like(a))
        return body.op("ADD", [total, c], body.like(a)), a, c

    def expected(counts, a, b, c):
        a, b = a.copy(), b.copy()
        for i in range(counts.max()):
            live = counts[:, 0] > i
            a[live], b[live] = (a + b + c)[live], a[live]
        return [a, b, c]

    m.output(*add_countdown(m, m, count, values, turn))
    data = [random_values(rng, [3, size], "float32") for _ in values]
    return Case(m, [steps([[4], [0], [1]], "int32"), *data], oracle=expected)


def test_nested_loops():
    m = Model()
    count, x = m.input([1], "int32"), m.input([3])

    def increment(body, value):
        return [body.op("ADD", [value, [1.0]], body.like(value))]

    def outer(body, value):
        return add_countdown(m, body, [5], [value], increment)

    m.output(*add_countdown(m, m, count, [x], outer))
    inputs = [steps([[3]], "int32"), steps([[0, 1, 2]], "float32")]
    assert_case(Case(m, inputs, oracle=lambda _, x: [x + 15]))


def test_a_loop_that_outlasts_the_limit_fails():
    m = Model()
    count, x = m.input([1], "int32"), m.input([1])
    m.output(*add_countdown(m, m, count, [x], lambda body, value: [value]))
    x_values = steps([[7]], "float32")
    assert_case(Case(m, [steps([[100000]], "int32"), x_values], oracle=lambda _, x: [x]))
    assert_run_fails(m, [steps([[100001]], "int32"), x_values], "WHILE", "100000 turns")


def test_a_loop_whose_value_grows_is_refused():
    m = Model()

    def grow(body, value):
        return [body.op("CONCATENATION", [value, value], body.tensor([4]), axis=0)]

    add_countdown(m, m, m.input([1], "int32"), [m.input([2])], grow)
    assert_refused(m, "WHILE", "4 elements", "needs 2", "fixed shapes")


def handle(graph, name):
    return graph.op("VAR_HANDLE", [], graph.tensor([], "resource"), shared_name=name)


@case
def running_sum(rng):
    """CALL_ONCE sets the start, and the value read before the assignment stays the old one."""
    m = Model()
    size = between(rng, 1, 9)
    start = random_values(rng, [size], "float32")
    x = m.input([size])
    init = m.subgraph()
    init.op("ASSIGN_VARIABLE", [handle(init, "sum"), start], [])
    m.op("CALL_ONCE", [], [], init_subgraph_index=init.index)
    total = handle(m, "sum")
    old = m.op("READ_VARIABLE", [total], m.like(x))
    m.op("ASSIGN_VARIABLE", [total, m.op("ADD", [old, x], m.like(x))], [])
    m.output(old, m.op("READ_VARIABLE", [handle(m, "other")], m.like(x)))
    return Case(
        m,
        random_inputs(rng, m, steps=4),
        oracle=lambda x: [start + np.cumsum(x, 0) - x, np.zeros_like(x)],
    )


def test_a_variable_keeps_its_size():
    m = Model()
    variable = handle(m, "v")
    m.op("ASSIGN_VARIABLE", [variable, m.input([2])], [])
    m.op("READ_VARIABLE", [variable], m.tensor([3]))
    assert_refused(m, "READ_VARIABLE", "12 bytes", "first used with 8")


def test_a_handle_cannot_be_forged():
    m = Model()
    m.op("READ_VARIABLE", [m.input([], "resource")], m.tensor([3]))
    assert_refused(m, "VAR_HANDLE")


def test_a_reshape_keeps_the_count():
    m = Model()
    m.op("RESHAPE", [m.input([2, 3]), [7]], m.tensor([7]))
    assert_refused(m, "RESHAPE", "7 elements", "needs 6")


def test_a_stored_size_of_minus_one_is_derived():
    m = Model()
    m.op("RESHAPE", [m.input([2, 3]), [-1, 2]], m.tensor([-1, 2]))
    x = np.arange(6, dtype="float32").reshape(1, 2, 3)
    assert_case(Case(m, [x], oracle=lambda x: [x.reshape(1, 3, 2)]))


def test_sizes_known_only_at_run_time_are_refused():
    m = Model()
    sizes = m.input([2], "int32", name="wanted_shape")
    m.op("RESHAPE", [m.input([6]), sizes], m.tensor([1, 1], signature=[-1, -1]))
    assert_refused(m, "wanted_shape", "fixed shapes")
