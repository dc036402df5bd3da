"""Operators that move elements."""

import math

import numpy as np
import pytest

from support import (
    EXACT,
    Case,
    Model,
    Quant,
    assert_case,
    assert_refused,
    assert_run_fails,
    between,
    case,
    chance,
    pick,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
)

# One type of each element size that TFLM has for nearly every operator.
SIZES = ["int8", "int16", "float32"]
NARROW_AND_WIDE = ["int8", "float32"]


def start(rng, shape, dtype):
    model = Model()
    return model, model.input(shape, dtype, random_quant(rng, dtype))


def litert(rng, model, inputs=None):
    """For what TFLM lacks. Moving elements is exact in any runtime."""
    return Case(model, inputs or random_inputs(rng, model), "litert", EXACT)


def replaced(shape, axis, size):
    return [*shape[:axis], size, *shape[axis + 1 :]]


def maybe_negative(rng, axis, rank):
    return axis - rank if chance(rng) else axis


def each_step(function):
    """An oracle from a NumPy function of one step's inputs."""
    return lambda *inputs: [np.stack([function(*step) for step in zip(*inputs, strict=True)])]


# Joining and splitting.


@case(dtype=[*SIZES, "int64", "bool"])
def concatenation(rng, dtype):
    shape = random_shape(rng, (1, 5), 5)
    axis = between(rng, 0, len(shape) - 1)
    m, quant = Model(), random_quant(rng, dtype)
    sizes = [between(rng, 1, 9) for _ in range(between(rng, 1, 5))]
    parts = [m.input(replaced(shape, axis, size), dtype, quant) for size in sizes]
    y = m.like(parts[0], replaced(shape, axis, sum(sizes)))
    m.op("CONCATENATION", parts, y, axis=maybe_negative(rng, axis, len(shape)))
    return m


@case
def concatenation_of_every_width(rng):
    """Reaches each loop of the row copier at each alignment, and needs several steps."""
    rows = between(rng, 2, 9)
    widths = [int(w) for w in rng.permutation([*range(1, 20), 24, 33, 159, 160, 161, 200])]
    m, quant = Model(), Quant(0.5)
    x = m.input([rows, sum(widths)], "int8", quant)
    parts = [m.like(x, [rows, width]) for width in widths]
    m.op("SPLIT_V", [x, widths, 1], parts, num_splits=len(parts))
    order = rng.permutation(len(parts))
    m.op("CONCATENATION", [parts[i] for i in order], m.like(x), axis=1)

    def expected(values):
        pieces = np.split(values, np.cumsum(widths)[:-1], -1)
        return [np.concatenate([pieces[i] for i in order], -1)]

    return Case(m, random_inputs(rng, m), expected)


@case
def concatenation_over_its_first_part(rng):
    m, x = start(rng, [between(rng, 1, 9), between(rng, 30, 200)], "int8")
    other = x if chance(rng, 0.3) else m.input([x.shape[0], between(rng, 1, 40)], "int8", x.quant)
    y = m.like(x, [x.shape[0], x.shape[1] + other.shape[1]])
    m.op("CONCATENATION", [x, other], y, axis=1)
    return m


@case
def concatenation_rescaled(rng):
    m, rows, quant = Model(), between(rng, 1, 4), random_quant(rng, "uint8")
    parts = [
        m.input(
            [rows, between(rng, 1, 60)], "uint8", pick(rng, [quant, random_quant(rng, "uint8")])
        )
        for _ in range(3)
    ]
    y = m.tensor([rows, sum(part.shape[1] for part in parts)], "uint8", quant)
    m.op("CONCATENATION", parts, y, axis=-1)
    return litert(rng, m)


def entry_update(shape, axis, dtype="float32", open_result=False):
    """As a Keras loop stores a step's result: what lies before it, the result, and the rest."""
    m, rank = Model(), len(shape)
    whole = m.input(shape, dtype)
    entry = m.input(replaced(shape, axis, 1), dtype)
    sizes, begins = m.input([rank], "int32"), m.input([rank], "int32")
    before, after = (m.tensor([1] * rank, dtype, signature=[-1] * rank) for _ in range(2))
    m.op("SLICE", [whole, [0] * rank, sizes], before)
    m.op("SLICE", [whole, begins, [-1] * rank], after)
    y = m.tensor([1] * rank, dtype, signature=[-1] * rank) if open_result else m.like(whole)
    m.op("CONCATENATION", [before, entry, after], y, axis=axis)
    return m


@case(dtype=["int32", "float32"])
def concatenation_of_varying_slices(rng, dtype):
    shape = random_shape(rng, (1, 3), 4)
    axis, rank = between(rng, 0, len(shape) - 1), len(shape)
    m = entry_update(shape, axis, dtype, open_result=chance(rng))
    positions = range(shape[axis])
    inputs = random_inputs(rng, m, len(positions))
    inputs[2] = np.array([replaced([-1] * rank, axis, i) for i in positions])
    inputs[3] = np.array([replaced([0] * rank, axis, i + 1) for i in positions])
    return litert(rng, m, inputs)


def test_varying_parts_must_make_up_the_whole():
    data = [np.zeros((1, 6, 2), np.float32), np.zeros((1, 1, 2), np.float32)]
    m = entry_update([6, 2], 0)
    assert_run_fails(m, [*data, np.int32([[4, -1]]), np.int32([[2, 0]])], "size of 9", "has 6")
    assert_run_fails(m, [*data, np.int32([[1, -1]]), np.int32([[4, 0]])], "size of 4", "has 6")
    assert_run_fails(m, [*data, np.int32([[2, 1]]), np.int32([[3, 0]])], "size of 1", "has 2")


def test_a_join_whose_size_depends_on_data_is_refused():
    m = Model()
    x = m.input([6])
    part = m.tensor([1], name="head", signature=[-1])
    m.op("SLICE", [x, [0], m.input([1], "int32")], part)
    m.op("CONCATENATION", [part, x], m.tensor([1], signature=[-1]), axis=0)
    assert_refused(m, "head", "fixed shapes")


@case(dtype=[*SIZES, "int64"])
def pack(rng, dtype):
    shape = random_shape(rng, (0, 4), 4)
    axis, count = between(rng, 0, len(shape)), pick(rng, [1, 2, 3, 12, 13])
    m, quant = Model(), random_quant(rng, dtype)
    parts = [m.input(shape, dtype, quant) for _ in range(count)]
    y = m.like(parts[0], [*shape[:axis], count, *shape[axis:]])
    m.op("PACK", parts, y, values_count=count, axis=maybe_negative(rng, axis, len(y.shape)))
    return m


@case(dtype=SIZES)
def unpack(rng, dtype):
    shape = random_shape(rng, (2, 4), 4)
    axis, count = between(rng, 0, len(shape) - 1), pick(rng, [1, 2, 3, 12, 25])
    m, x = start(rng, replaced(shape, axis, count), dtype)
    parts = [m.like(x, shape[:axis] + shape[axis + 1 :]) for _ in range(count)]
    m.op("UNPACK", [x], parts, num=count, axis=maybe_negative(rng, axis, len(shape)))
    return m


@case(dtype=SIZES)
def split(rng, dtype):
    shape = random_shape(rng, (1, 4), 5)
    axis, count = between(rng, 0, len(shape) - 1), between(rng, 1, 4)
    m, x = start(rng, replaced(shape, axis, shape[axis] * count), dtype)
    parts = [m.like(x, shape) for _ in range(count)]
    m.op("SPLIT", [maybe_negative(rng, axis, len(shape)), x], parts, num_splits=count)
    return m


def with_data(rng, m, *indices):
    """A case whose last inputs take the same indices at each step."""
    inputs = random_inputs(rng, m)
    for position, values in enumerate(indices, len(inputs) - len(indices)):
        inputs[position] = np.array([values, values])
    return Case(m, inputs)


def indices(m, values, constant, dtype="int32"):
    return m.constant(values, dtype) if constant else m.input(np.shape(values), dtype)


@case(sizes=["constant", "computed"])
def split_v(rng, sizes):
    shape = random_shape(rng, (1, 4), 4)
    axis = between(rng, 0, len(shape) - 1)
    lengths = [between(rng, 1, 5) for _ in range(between(rng, 1, 4))]
    m, x = start(rng, replaced(shape, axis, sum(lengths)), pick(rng, SIZES))
    parts = [m.like(x, replaced(shape, axis, length)) for length in lengths]
    if chance(rng):
        lengths[between(rng, 0, len(lengths) - 1)] = -1
    stated = indices(m, lengths, sizes == "constant")
    m.op(
        "SPLIT_V", [x, stated, maybe_negative(rng, axis, len(shape))], parts, num_splits=len(parts)
    )
    return m if sizes == "constant" else with_data(rng, m, lengths)


# Slices.


@case(bounds=["constant", "begin", "both"])
def plain_slice(rng, bounds):
    shape = random_shape(rng, (1, 5), 7)
    begin = [0 if chance(rng, 0.4) else between(rng, 0, size - 1) for size in shape]
    room = [size - first for size, first in zip(shape, begin, strict=True)]
    sizes = [most if chance(rng) else between(rng, 1, most) for most in room]
    stated = [-1 if n == most and chance(rng) else n for n, most in zip(sizes, room, strict=True)]
    m, x = start(rng, shape, pick(rng, [*SIZES, "bool"]))
    dtype = pick(rng, ["int32", "int64"])
    operands = [
        indices(m, begin, bounds == "constant", dtype),
        indices(m, stated, bounds != "both", dtype),
    ]
    m.op("SLICE", [x, *operands], m.like(x, sizes))
    return with_data(rng, m, *[begin, stated][: len(m.inputs) - 1])


def strided_slice_of(rng, shape, dtype, entries):
    """`entries` is a NumPy index."""
    m, x = start(rng, shape, dtype)
    masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
    lists = []
    for i, entry in enumerate(entries):
        if isinstance(entry, slice):
            masks["begin"] |= (entry.start is None) << i
            masks["end"] |= (entry.stop is None) << i
            lists.append([entry.start or 0, entry.stop or 0, entry.step])
        elif isinstance(entry, int):
            masks["shrink_axis"] |= 1 << i
            lists.append([entry, entry + 1, 1])
        else:
            masks["new_axis" if entry is None else "ellipsis"] |= 1 << i
            lists.append([0, 0, 1])
    y = m.like(x, np.zeros(shape)[tuple(entries)].shape)
    options = {f"{name}_mask": mask for name, mask in masks.items()}
    m.op("STRIDED_SLICE", [x, *np.int32(lists).T], y, **options)
    return m


def random_entry(rng, size):
    if chance(rng, 0.2):
        return between(rng, -size, size - 1)
    while True:
        ends = [None if chance(rng, 0.4) else between(rng, -size - 2, size + 2) for _ in range(2)]
        entry = slice(*ends, pick(rng, [1, 1, 1, -1, 2, -2, 3, -1000]))
        if range(size)[entry]:
            return entry


@case(dtype=[*SIZES, "bool"])
def strided_slice(rng, dtype):
    shape = random_shape(rng, (1, 4), 9)
    return strided_slice_of(rng, shape, dtype, [random_entry(rng, size) for size in shape])


@case
def strided_slice_with_ellipsis_and_new_axes(rng):
    shape = random_shape(rng, (2, 4), 5)
    entries = [random_entry(rng, size) for size in shape]
    first = between(rng, 0, len(shape) - 1)
    entries[first : between(rng, first, len(shape))] = [...]
    if entries[-1] is ... and len(entries) > 1 and chance(rng):
        entries.pop()
    for _ in range(between(rng, 0, 2)):
        entries.insert(between(rng, 0, len(entries)), None)
    m = strided_slice_of(rng, shape, pick(rng, SIZES), entries)
    return Case(m, random_inputs(rng, m), each_step(lambda x: x[tuple(entries)]))


def test_strided_slice_end_may_be_an_offset():
    m = Model()
    x = m.input([10], "int32")
    m.op("STRIDED_SLICE", [x, [4], [3], [1]], m.like(x, [3]), offset=True)
    assert_case(Case(m, [np.arange(10)[None]], lambda _: [np.int32([[4, 5, 6]])]))


def test_empty_slices_join_as_nothing():
    m = Model()
    x = m.input([2, 3], "int32")
    first, second = m.like(x, [2, 0]), m.like(x, [2, 0])
    m.op("SLICE", [x, [0, 3], [-1, -1]], first)
    m.op("STRIDED_SLICE", [x, [0, 2], [2, 1], [1, 1]], second)
    m.op("CONCATENATION", [first, x, second], m.like(x), axis=1)
    assert_case(Case(m, [np.arange(6)[None]], lambda values: [values]))


@case(dtype=SIZES)
def dynamic_update_slice(rng, dtype):
    shape = random_shape(rng, (1, 5), 6)
    m, x = start(rng, shape, dtype)
    update = m.input([between(rng, 1, size) for size in shape], dtype, x.quant)
    begin = m.input([len(shape)], pick(rng, ["int32", "int64"]))
    m.op("DYNAMIC_UPDATE_SLICE", [x, update, begin], m.like(x))
    inputs = random_inputs(rng, m, 3)
    inputs[2] = rng.integers(-2, 7, inputs[2].shape)
    inputs[2][0, 0] = pick(rng, [np.iinfo(begin.dtype).min, np.iinfo(begin.dtype).max])
    return Case(m, inputs)


# Permutations.


def transposed(rng, shape, dtype, order):
    m, x = start(rng, shape, dtype)
    m.op("TRANSPOSE", [x, np.int32(order)], m.like(x, [shape[axis] for axis in order]))
    return m


@case(dtype=SIZES)
def transpose(rng, dtype):
    shape = random_shape(rng, (1, 5), 6)
    return transposed(rng, shape, dtype, rng.permutation(len(shape)))


@case
def transpose_blocks_of_bytes(rng):
    shape = [between(rng, 1, 2), between(rng, 8, 13), between(rng, 1, 3), between(rng, 4, 13)]
    return transposed(rng, shape, "int8", pick(rng, [[0, 3, 1, 2], [0, 2, 3, 1], [3, 0, 2, 1]]))


@case
def transpose_of_six_axes(rng):
    order = rng.permutation(6)
    m = transposed(rng, [between(rng, 2, 3) for _ in order], pick(rng, ["int8", "int64"]), order)
    return Case(m, random_inputs(rng, m), each_step(lambda x: x.transpose(order)))


@case(axes=["constant", "computed"])
def reverse(rng, axes):
    shape = random_shape(rng, (1, 5), 5)
    first = between(rng, 0, len(shape) - 1)
    chosen = range(first, between(rng, first + 1, len(shape)))
    stated = [maybe_negative(rng, int(axis), len(shape)) for axis in rng.permutation(chosen)]
    m, x = start(rng, shape, pick(rng, [*SIZES, "int64", "uint8"]))
    m.op("REVERSE_V2", [x, indices(m, stated, axes == "constant")], m.like(x))
    return m if axes == "constant" else with_data(rng, m, stated)


@case(name=["DEPTH_TO_SPACE", "SPACE_TO_DEPTH"], dtype=NARROW_AND_WIDE)
def blocks_of(rng, name, dtype):
    block, (batch, height, width, depth) = between(rng, 1, 4), random_shape(rng, 4, 4)
    shapes = [
        [batch, height, width, depth * block**2],
        [batch, height * block, width * block, depth],
    ]
    source, result = shapes if name == "DEPTH_TO_SPACE" else reversed(shapes)
    m, x = start(rng, source, dtype)
    m.op(name, [x], m.like(x, result), block_size=block)
    return m


def batched_blocks(rng):
    """The shapes in space and in batches, the block sizes, and the margins."""
    blocks = random_shape(rng, (1, 2), 4)
    counts = random_shape(rng, len(blocks), 4)
    space, margins = [], []
    for block, count in zip(blocks, counts, strict=True):
        before = between(rng, 0, block * count - 1)
        after = between(rng, 0, min(3, block * count - 1 - before))
        margins.append([before, after])
        space.append(block * count - before - after)
    batch, depth = between(rng, 1, 2), between(rng, 1, 9)
    return [batch, *space, depth], [batch * math.prod(blocks), *counts, depth], blocks, margins


@case(geometry=["constant", "computed"])
def batch_to_space(rng, geometry):
    space, batched, blocks, crops = batched_blocks(rng)
    m, x = start(rng, batched, pick(rng, NARROW_AND_WIDE))
    stated = [indices(m, values, geometry == "constant") for values in (blocks, crops)]
    m.op("BATCH_TO_SPACE_ND", [x, *stated], m.like(x, space))
    return m if geometry == "constant" else with_data(rng, m, blocks, crops)


@case(geometry=["constant", "computed"])
def space_to_batch(rng, geometry):
    """TFLM pads with an uninitialised value, so it cannot be the oracle."""
    space, batched, blocks, margins = batched_blocks(rng)
    m, x = start(rng, space, pick(rng, NARROW_AND_WIDE))
    stated = [indices(m, values, geometry == "constant") for values in (blocks, margins)]
    m.op("SPACE_TO_BATCH_ND", [x, *stated], m.like(x, batched))
    data = [] if geometry == "constant" else [blocks, margins]
    return litert(rng, m, with_data(rng, m, *data).inputs)


# Padding and repeating.


def padded(rng, shape, margins, dtype, value):
    m, x = start(rng, shape, dtype)
    y = m.like(x, np.add(shape, np.sum(margins, 1)))
    if value == "zero":
        m.op("PAD", [x, margins], y)
    elif value == "constant":
        m.op("PADV2", [x, margins, m.constant(random_values(rng, [1], dtype), dtype, x.quant)], y)
    else:
        m.op("PADV2", [x, margins, m.input([1], dtype, x.quant)], y)
    return m


def random_margins(rng, shape):
    return [[0, 0] if chance(rng, 0.3) else [between(rng, 0, 3), between(rng, 0, 3)] for _ in shape]


@case(value=["zero", "constant", "computed"], dtype=SIZES)
def pad(rng, value, dtype):
    shape = random_shape(rng, (1, 5), 4)
    return padded(rng, shape, random_margins(rng, shape), dtype, value)


@case(dtype=SIZES)
def pad_image_in_place(rng, dtype):
    shape = [between(rng, 1, 2), between(rng, 1, 5), between(rng, 6, 9), between(rng, 8, 13)]
    margins = [[0, 0], *random_margins(rng, shape[1:3]), [0, 0]]
    return padded(rng, shape, margins, dtype, pick(rng, ["zero", "constant"]))


@case(dtype=["uint8", "int64"])
def pad_beyond(rng, dtype):
    shape = random_shape(rng, (1, 4), 5)
    value = pick(rng, ["zero", "constant"])
    return litert(rng, padded(rng, shape, random_margins(rng, shape), dtype, value))


@case(margins=["constant", "computed"], mode=["REFLECT", "SYMMETRIC"])
def mirror_pad(rng, margins, mode):
    shape = random_shape(rng, (1, 4), 5)
    widths = [[between(rng, 0, size - (mode == "REFLECT")) for _ in range(2)] for size in shape]
    m, x = start(rng, shape, pick(rng, NARROW_AND_WIDE))
    stated = indices(m, widths, margins == "constant", pick(rng, ["int32", "int64"]))
    m.op("MIRROR_PAD", [x, stated], m.like(x, np.add(shape, np.sum(widths, 1))), mode=mode)
    return m if margins == "constant" else with_data(rng, m, widths)


@case(dtype=[*SIZES, "int64"])
def broadcast_to(rng, dtype):
    shape = random_shape(rng, (1, 5), 5)
    source = [1 if chance(rng) else size for size in shape[between(rng, 0, len(shape) - 1) :]]
    m, x = start(rng, source, dtype)
    stated = m.constant(shape, pick(rng, ["int32", "int64"]))
    m.op("BROADCAST_TO", [x, stated], m.like(x, shape), version=2)
    return m


@case(dtype=["int32", "int64"])
def broadcast_args(rng, dtype):
    shape = random_shape(rng, (1, 5), 9)
    other = [1 if chance(rng) else size for size in shape[between(rng, 0, len(shape) - 1) :]]
    shapes = [[1 if chance(rng, 0.3) else size for size in shape], other][:: pick(rng, [1, -1])]
    m = Model()
    operands = [m.input([len(values)], dtype) for values in shapes]
    m.op("BROADCAST_ARGS", operands, m.tensor([len(shape)], dtype))
    return with_data(rng, m, *shapes)


@case(dtype=["int8", "int32", "float32"])
def fill(rng, dtype):
    shape = random_shape(rng)
    m, value = start(rng, [], dtype)
    constant = m.constant(random_values(rng, [], dtype), dtype, value.quant)
    for source in (value, constant):
        stated = m.constant(shape, pick(rng, ["int8", "int16", "int32", "int64"]))
        m.output(m.op("FILL", [stated, source], m.like(value, shape)))
    return m


@case(dtype=["int8", "int64", "float32"])
def zeros_like(rng, dtype):
    m, x = start(rng, random_shape(rng), dtype)
    m.op("ZEROS_LIKE", [x], m.like(x))
    return m


@case(dtype=["int8", "int64", "float32"])
def tile(rng, dtype):
    shape = random_shape(rng, (1, 4), 4)
    times = random_shape(rng, len(shape), 3)
    m, x = start(rng, shape, dtype)
    stated = m.constant(times, pick(rng, ["int32", "int64"]))
    m.op("TILE", [x, stated], m.like(x, np.multiply(shape, times)))
    return litert(rng, m)


@case
def tile_four_of_six_axes(rng):
    times = rng.permutation([1, 1, 2, 2, 2, 2])
    m, x = start(rng, [2] * 6, "int8")
    m.op("TILE", [x, np.int32(times)], m.like(x, 2 * times))
    return litert(rng, m)


@case(dtype=["int32", "int64", "float32"])
def sequence(rng, dtype):
    unit = 0.25 if dtype == "float32" else 1
    first, step = between(rng, -50, 50) * unit, pick(rng, [1, 1, 3, -1, -7]) * unit
    limit = first + np.sign(step) * between(rng, 1, 70) * unit
    m = Model()
    x = m.input([len(np.arange(first, limit, step))], dtype)
    values = m.op("RANGE", [m.constant(v, dtype) for v in (first, limit, step)], m.like(x))
    m.op("CONCATENATION", [values, x], m.like(x, [2 * x.shape[0]]), axis=0)
    return litert(rng, m)


# Look-ups.


def with_lookups(rng, m, limits):
    """Random inputs, the last of which is indices below `limits`."""
    inputs = random_inputs(rng, m)
    inputs[-1] = rng.integers(0, limits, inputs[-1].shape)
    return inputs


def gathered(rng, dtype, index_type):
    shape = random_shape(rng, (1, 4), 5)
    axis = between(rng, 0, len(shape) - 1)
    batch_axes, lookups = between(rng, 0, axis), random_shape(rng, (0, 2), 4)
    m, x = start(rng, shape, dtype)
    positions = m.input(shape[:batch_axes] + lookups, index_type)
    y = m.like(x, shape[:axis] + lookups + shape[axis + 1 :])
    if lookups and chance(rng):
        batch_axes -= len(positions.shape)
    m.op(
        "GATHER",
        [x, positions],
        y,
        axis=maybe_negative(rng, axis, len(shape)),
        batch_dims=batch_axes,
    )
    return m, with_lookups(rng, m, shape[axis])


@case(dtype=NARROW_AND_WIDE)
def gather(rng, dtype):
    return Case(*gathered(rng, dtype, "int32"))


@case
def gather_by_int64(rng):
    return litert(rng, *gathered(rng, pick(rng, ["int16", "int64"]), "int64"))


@case(dtype=NARROW_AND_WIDE)
def gather_nd(rng, dtype):
    shape, lookups = random_shape(rng, (1, 4), 5), random_shape(rng, (1, 2), 4)
    depth = between(rng, 1, len(shape))
    m, x = start(rng, shape, dtype)
    m.op("GATHER_ND", [x, m.input([*lookups, depth], "int32")], m.like(x, lookups + shape[depth:]))
    return Case(m, with_lookups(rng, m, shape[:depth]))


@case(kind=["int8", "float32", "hybrid", "per_row"])
def embedding_lookup(rng, kind):
    shape, count = [between(rng, 2, 9), *random_shape(rng, (1, 2), 7)], between(rng, 1, 5)
    stored = "float32" if kind == "float32" else "int8"
    scale = rng.uniform(0.01, 0.1, shape[0] if kind == "per_row" else 1)
    quant = None if kind == "float32" else Quant(scale)
    m = Model()
    table = m.constant(random_values(rng, shape, stored), stored, quant)
    y = m.tensor([count, *shape[1:]], *(["int8", quant] if kind == "int8" else []))
    m.op("EMBEDDING_LOOKUP", [m.input([count], "int32"), table], y)
    inputs = with_lookups(rng, m, shape[0])
    return litert(rng, m, inputs) if kind == "per_row" else Case(m, inputs)


# Refusals. Each row: the operator, its inputs, its outputs' shapes, options, and words to expect.
# A tuple is the shape of a float32 input; anything else is a constant.

HUGE = 2**31 - 1
DAMAGED = [
    ("CONCATENATION", [(2, 3), (4, 3)], [(2, 6)], {"axis": 1}, ["size 4", "axis 0", "needs 2"]),
    ("CONCATENATION", [(2, 3), (2,)], [(2, 4)], {"axis": 1}, ["rank 1", "rank 2"]),
    ("CONCATENATION", [(2,), (2,)], [(4,)], {"axis": -2}, ["axis -2"]),
    ("CONCATENATION", [(2,), (2,)], [(3,)], {}, ["size 3", "produces 4"]),
    ("CONCATENATION", [(2,), [1, 2]], [(4,)], {}, ["int32", "float32"]),
    ("CONCATENATION", [(2,), (2,)], [(4,)], {"activation": "RELU"}, ["activation"]),
    ("PACK", [(2,), (2,)], [(2, 2)], {"values_count": 3}, ["3 parts", "has 2"]),
    ("PACK", [(2,), (3,)], [(2, 2)], {"values_count": 2}, ["size 3", "needs 2"]),
    ("PACK", [(1,) * 6], [(1,) * 6], {"values_count": 1}, ["rank 6", "limit is 5"]),
    ("UNPACK", [(3, 2)], [(2,), (2,)], {"num": 2}, ["size 3", "needs 2"]),
    ("SPLIT", [0, (5,)], [(2,), (2,)], {"num_splits": 2}, ["size of 5", "multiple of 2"]),
    ("SPLIT_V", [(5,), [2, 2], 0], [(2,), (2,)], {"num_splits": 2}, ["size of 4", "has 5"]),
    ("SPLIT_V", [(5,), [HUGE, -1], 0], [(2,), (3,)], {"num_splits": 2}, [str(HUGE), "has 5"]),
    ("SPLIT_V", [(5,), [-2, 7], 0], [(2,), (3,)], {"num_splits": 2}, ["-2", "at least -1"]),
    ("SLICE", [(4,), [-1], [2]], [(2,)], {}, ["begins at -1", "size 4"]),
    ("SLICE", [(4,), [3], [HUGE]], [(2,)], {}, [str(HUGE), "room for 1"]),
    ("SLICE", [(4, 4), [0], [2]], [(2, 4)], {}, ["1 elements", "needs 2"]),
    ("STRIDED_SLICE", [(4,), [0], [4], [0]], [(4,)], {}, ["stride of 0"]),
    ("STRIDED_SLICE", [(4,), [4], [5], [1]], [()], {"shrink_axis_mask": 1}, ["begins at 4"]),
    ("STRIDED_SLICE", [(4,), [0, 0], [4, 4], [1, 1]], [(4,)], {}, ["2 entries"]),
    ("STRIDED_SLICE", [(4,), *[[1] * 7] * 3], [(4,)], {"new_axis_mask": 127}, ["limit is 6"]),
    ("DYNAMIC_UPDATE_SLICE", [(4,), (5,), [0]], [(4,)], {}, ["size 5", "room for 4"]),
    ("TRANSPOSE", [(2, 3), [1, 1]], [(3, 3)], {}, ["axis 1 twice"]),
    ("TRANSPOSE", [(2, 3), [2, 0]], [(3, 2)], {}, ["axis 2"]),
    ("REVERSE_V2", [(2, 3), [2]], [(2, 3)], {}, ["axis 2"]),
    ("DEPTH_TO_SPACE", [(1, 1, 1, 6)], [(1, 2, 2, 1)], {"block_size": 2}, ["multiple of 4"]),
    ("SPACE_TO_DEPTH", [(1, 2, 2, 1)], [(1, 1, 1, 4)], {"block_size": 0}, ["block size is 0"]),
    ("SPACE_TO_BATCH_ND", [(1, 5, 1), [2], [[0, 0]]], [(2, 2, 1)], {}, ["5", "multiple of 2"]),
    ("BATCH_TO_SPACE_ND", [(2, 2, 1), [2], [[3, 1]]], [(1, 1, 1)], {}, ["of 4", "at most 3"]),
    ("BATCH_TO_SPACE_ND", [(3, 2, 1), [2], [[0, 0]]], [(1, 4, 1)], {}, ["3", "multiple of 2"]),
    ("PAD", [(4,), [[-1, 1]]], [(4,)], {}, ["holds -1", "at least 0"]),
    ("PAD", [(4,), [[HUGE, HUGE]]], [(2,)], {}, ["size 2", str(HUGE)]),
    ("PADV2", [(4,), [[1, 1]], [1.0, 2.0]], [(6,)], {}, ["2 elements", "needs 1"]),
    ("MIRROR_PAD", [(3,), [[3, 0]]], [(6,)], {"mode": "REFLECT"}, ["of 3", "at most 2"]),
    ("MIRROR_PAD", [(3,), [[1, 0]]], [(4,)], {"mode": 2}, ["mode is 2"]),
    ("BROADCAST_TO", [(3,), [2, 4]], [(2, 4)], {}, ["size 3", "needs 4"]),
    ("BROADCAST_TO", [(2, 3), [3]], [(3,)], {}, ["rank 2", "rank 1"]),
    ("FILL", [[2, -3], ()], [(2, 3)], {}, ["holds -3", "axis 1"]),
    ("FILL", [[1] * 7, ()], [(1,)], {}, ["7 axes", "limit is 6"]),
    ("TILE", [(2,) * 5, [2] * 5], [(4,) * 5], {}, ["more than 4 axes"]),
    ("RANGE", [1.0, 5.0, -1.0], [(4,)], {}, ["delta"]),
    ("RANGE", [1.0, 5.0, 0.0], [(4,)], {}, ["delta"]),
    ("RANGE", [1.0, (), 1.0], [(4,)], {}, ["run time", "fixed shapes"]),
    ("GATHER", [(3, 2), [0, 3]], [(2, 2)], {}, ["index 3", "3 entries"]),
    ("GATHER", [(3, 2), [0]], [(1, 2)], {"batch_dims": 1}, ["batch_dims is 1"]),
    ("GATHER_ND", [(3, 2), [[0, 0, 0]]], [(1,)], {}, ["rank 2", "rank 3"]),
    ("GATHER_ND", [(3, 2), [[0, 2]]], [(1,)], {}, ["index 2", "axis 1"]),
]


@pytest.mark.parametrize(("name", "inputs", "outputs", "options", "words"), DAMAGED)
def test_damaged_node_is_refused(name, inputs, outputs, options, words):
    m = Model()
    operands = [m.input(value) if isinstance(value, tuple) else value for value in inputs]
    m.op(name, operands, [m.tensor(shape) for shape in outputs], **options)
    assert_refused(m, name, *words)


def test_int8_parts_must_share_their_quantisation():
    m = Model()
    parts = [m.input([2], "int8", Quant(0.5)), m.input([2], "int8", Quant(0.25), name="finer")]
    m.op("CONCATENATION", parts, m.like(parts[0], [4]))
    assert_refused(m, "finer", "scale")


# As above, but each list is an input of indices, so the fault shows only at run time.
BAD_INDICES = [
    ("SLICE", [(4,), [5], [1]], [(1,)], {}, ["index 5", "4 entries"]),
    ("SLICE", [(4,), [3], [2]], [(2,)], {}, ["index 4", "4 entries"]),
    ("SLICE", [(4,), [0], [3]], [(2,)], {}, ["size of 3", "has 2"]),
    ("SLICE", [(4,), [0], [-2]], [(2,)], {}, ["value -2"]),
    ("SPLIT_V", [(5,), [3, 2], 0], [(2,), (3,)], {"num_splits": 2}, ["size of 3", "has 2"]),
    ("REVERSE_V2", [(2, 3), [-3]], [(2, 3)], {}, ["index -3"]),
    ("MIRROR_PAD", [(3,), [[3, 0]]], [(6,)], {"mode": "REFLECT"}, ["index 2", "2 entries"]),
    ("MIRROR_PAD", [(3,), [[-1, 2]]], [(4,)], {"mode": "REFLECT"}, ["value -1"]),
    ("MIRROR_PAD", [(3,), [[1, 1]]], [(4,)], {"mode": "REFLECT"}, ["size of 5", "has 4"]),
    ("BATCH_TO_SPACE_ND", [(2, 2, 1), [0], [[0, 0]]], [(1, 4, 1)], {}, ["value 0"]),
    ("BATCH_TO_SPACE_ND", [(2, 2, 1), [2], [[1, 0]]], [(1, 4, 1)], {}, ["size of 3", "has 4"]),
    ("SPACE_TO_BATCH_ND", [(1, 4, 1), [2], [[-1, 1]]], [(2, 2, 1)], {}, ["value -1"]),
    ("SPACE_TO_BATCH_ND", [(1, 4, 1), [3], [[1, 1]]], [(2, 2, 1)], {}, ["size of 3", "has 2"]),
    ("GATHER", [(3, 2), [0, 3]], [(2, 2)], {}, ["index 3", "3 entries"]),
    ("GATHER_ND", [(3, 2), [[0, 2]]], [(1,)], {}, ["index 2", "2 entries"]),
    ("EMBEDDING_LOOKUP", [[-1], (3, 2)], [(1, 2)], {}, ["index -1", "3 entries"]),
]


@pytest.mark.parametrize(("name", "inputs", "outputs", "options", "words"), BAD_INDICES)
def test_bad_index_fails_when_used(name, inputs, outputs, options, words):
    m = Model()
    operands, data = [], []
    for value in inputs:
        if isinstance(value, int):
            operands.append(value)
            continue
        array = np.zeros(value, np.float32) if isinstance(value, tuple) else np.int32(value)
        operands.append(m.input(array.shape, array.dtype.name))
        data.append(array[None])
    m.op(name, operands, [m.tensor(shape) for shape in outputs], **options)
    assert_run_fails(m, data, name, *words)


def test_an_int64_index_is_not_cut_to_32_bits():
    m = Model()
    table = m.constant(np.zeros((3, 2)), "int8", Quant(0.5))
    m.op("EMBEDDING_LOOKUP", [m.input([1], "int64"), table], m.tensor([1, 2]))
    assert_run_fails(m, [np.int64([[2**32 + 1]])], "3 entries")


def test_shapes_that_do_not_broadcast_fail():
    m = Model()
    m.op("BROADCAST_ARGS", [m.input([1], "int32"), [4]], m.tensor([1], "int32"))
    assert_run_fails(m, [np.int32([[3]])], "size of 4", "3")
