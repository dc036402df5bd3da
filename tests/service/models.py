from support import Model


def affine(factor, elements=8):
    """(x + 1) * factor + x, in three steps that all read what the last one wrote."""
    m = Model()
    x = m.input([elements], "int32")
    y = m.op("ADD", [x, [1]], m.like(x))
    y = m.op("MUL", [y, [factor]], m.like(x))
    m.op("ADD", [y, x], m.like(x))
    return m
