"""Compressed weights: TFLM_DECODE, and compression by metadata."""

import heapq
import warnings
from collections import Counter

import flatbuffers
import numpy as np
import pytest
from tflite_micro.tensorflow.lite.micro.compression import compress, lut, spec

from support import (
    Case,
    Model,
    Quant,
    accumulator_quant,
    assert_case,
    assert_refused,
    between,
    case,
    chance,
    pick,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
    run_tflm,
)

INDICES, HUFFMAN, PRUNED = range(3)


def recipe(method, table, form=0, entries=0):
    return bytes([method, 1, 0, 0, 1, form, entries]).ljust(16, b"\0") + table


def packed(bits):
    """From a string of 0 and 1."""
    return np.packbits([int(bit) for bit in bits]).tobytes()


def decoder(encoded, ancillary, shape, dtype="int8", quant=None):
    """A model that joins the decoded tensor to one row of input."""
    m = Model()
    x = m.input([1, *shape[1:]], dtype, quant)
    operands = [np.frombuffer(data, np.uint8) for data in (encoded, ancillary)]
    weights = m.custom("TFLM_DECODE", operands, m.tensor(shape, dtype, quant, name="weights"))
    m.op("CONCATENATION", [x, weights], m.like(x, [1 + shape[0], *shape[1:]]), axis=0)
    return m


def decoding_to(rng, values, m):
    inputs = random_inputs(rng, m, 1)
    return Case(m, inputs, lambda x: [np.concatenate([x, values[None]], 1)])


def channel_quant(rng, shape, axis, zero_points=0):
    if axis is None:
        return Quant(0.5, zero_points)
    return Quant(rng.uniform(0.1, 1, shape[axis]), zero_points, axis)


def from_few_values(rng, shape, dtype, bits, axis):
    """Values with at most 2**bits different ones at each index of `axis`."""
    choices = rng.integers(0, between(rng, 2 ** (bits - 1) + 1, 2**bits), shape)
    if axis is None:
        return random_values(rng, [2**bits], dtype)[choices]
    tables = random_values(rng, [shape[axis], 2**bits], dtype)
    return tables[np.indices(shape)[axis], choices]


def as_indices(values, bits, axis):
    """The packed indices, the tables, and how many entries each has."""
    array = lut.compress_array(values, axis)
    entries = max(len(table) for table in array.lookup_tables)
    tables = lut.pack_lookup_tables(array.lookup_tables, entries)
    return lut.pack_indices(array.indices, bits), tables, entries


@case(dtype=["int8", "int16", "float32", "int64"], channels=["none", "first", "last"])
def decode_indices(rng, dtype, channels):
    shape = [between(rng, 2, 5), between(rng, 1, 3), between(rng, 2, 30)]
    axis, bits = {"none": None, "first": 0, "last": 2}[channels], between(rng, 1, 7)
    values = from_few_values(rng, shape, dtype, bits, axis)
    encoded, tables, entries = as_indices(values, bits, axis)
    # Either the header names the axis, or the tensor's quantisation does.
    named = chance(rng)
    form = bits | (((15 if axis is None else axis) << 4) if named else 0)
    quant = (
        None if named and dtype != "int8" else channel_quant(rng, shape, None if named else axis)
    )
    m = decoder(encoded, recipe(INDICES, tables, form, entries), shape, dtype, quant)
    return decoding_to(rng, values, m)


@case(bits=range(1, 8))
def decode_long_channels_of_indices(rng, bits):
    shape = [between(rng, 2, 4), between(rng, 16, 45)]
    encoded, tables, entries = as_indices(from_few_values(rng, shape, "int8", bits, 0), bits, 0)
    ancillary = recipe(INDICES, tables, bits, entries)
    return decoder(encoded, ancillary, shape, "int8", channel_quant(rng, shape, 0))


@case(dtype=["int8", "int16", "float32", "int64"])
def decode_pruned(rng, dtype):
    shape = [between(rng, 2, 5), between(rng, 2, 40)]
    axis = pick(rng, [None, 0, 1])
    zero_points = random_values(rng, [1 if axis is None else shape[axis]], "int8")
    quant = channel_quant(rng, shape, axis, zero_points) if dtype == "int8" else None
    kept = rng.random(shape) < 0.4
    values = random_values(rng, [int(kept.sum())], dtype)
    return decoder(
        np.packbits(kept).tobytes(), recipe(PRUNED, values.tobytes()), shape, dtype, quant
    )


def huffman_codes(symbols):
    heap = [(count, symbol, {symbol: ""}) for symbol, count in Counter(symbols).items()]
    heapq.heapify(heap)
    while len(heap) > 1:
        (first, key, zeros), (second, _, ones) = heapq.heappop(heap), heapq.heappop(heap)
        codes = {s: "0" + c for s, c in zeros.items()} | {s: "1" + c for s, c in ones.items()}
        heapq.heappush(heap, (first + second, key, codes))
    return heap[0][2]


def huffman_tables(codes, bits, value_bits):
    """Entries that resolve `bits` bits at a time, the first table first."""
    entries = [0] * 2**bits
    for index in range(2**bits):
        prefix = f"{index:0{bits}b}"
        ending = [symbol for symbol, code in codes.items() if prefix.startswith(code)]
        if ending:
            entries[index] = (16 | len(codes[ending[0]])) << value_bits | ending[0]
        else:
            longer = {s: code[bits:] for s, code in codes.items() if code.startswith(prefix)}
            entries[index] = (bits - 1) << value_bits | len(entries) - index
            entries += huffman_tables(longer, bits, value_bits)
    return entries


@case(dtype=["int8", "int16"])
def decode_huffman(rng, dtype):
    shape, bits = [between(rng, 2, 5), between(rng, 10, 40)], between(rng, 1, 4)
    alphabet = rng.permutation(2 ** np.iinfo(dtype).bits)[:40]
    symbols = alphabet[np.minimum(rng.geometric(0.25, shape), 39)].ravel().tolist()
    codes, wide = huffman_codes(symbols), dtype == "int16" or chance(rng)
    table = np.array(huffman_tables(codes, bits, 27 if wide else 11), "u4" if wide else "u2")
    # TFLM reads a word ahead.
    encoded = packed("".join(codes[symbol] for symbol in symbols) + "0" * 64)
    ancillary = recipe(HUFFMAN, table.tobytes(), (bits - 1) << 4 | wide)
    return decoder(encoded, ancillary, shape, dtype, Quant(0.5))


def test_huffman_codes_may_end_with_their_last_byte():
    codes = {7: "0", 8: "10", 9: "11"}
    table = np.uint16(huffman_tables(codes, 4, 11)).tobytes()
    m = decoder(packed("11100110"), recipe(HUFFMAN, table, 3 << 4), [1, 5], quant=Quant(1))
    assert_case(decoding_to(np.random.default_rng(0), np.int8([[9, 8, 7, 9, 7]]), m))


def layers(rng, name, bits):
    """Two layers that share few-valued weights and bias; and those, each with its channel axis."""
    m, channels = Model(), between(rng, 2, 9)
    depth = channels if name == "DEPTHWISE_CONV_2D" else between(rng, 1, 9)
    shape, axis, source, result, options = {
        "FULLY_CONNECTED": ([channels, depth], 0, [2, depth], [2, channels], {}),
        "CONV_2D": ([channels, 3, 3, depth], 0, [1, 4, 3, depth], [1, 4, 3, channels], {}),
        "DEPTHWISE_CONV_2D": (
            [1, 3, 3, depth],
            3,
            [1, 4, 3, depth],
            [1, 4, 3, depth],
            {"depth_multiplier": 1},
        ),
    }[name]
    if len(shape) == 4:
        options |= {"padding": "SAME", "stride_w": 1, "stride_h": 1}
    quant = random_quant(rng, "int8")
    scales = rng.uniform(0.002, 0.01, channels).astype(np.float32)
    weight_values = np.maximum(from_few_values(rng, shape, "int8", bits, axis), -127)
    weights = m.constant(weight_values, "int8", Quant(scales, 0, axis))
    bias_values = random_values(rng, [channels], "int32")
    bias = m.constant(bias_values, "int32", Quant(scales * np.float32(quant.scale)))
    for _ in range(2):
        x = m.input(source, "int8", quant)
        y = m.tensor(
            result, "int8", accumulator_quant(rng, x, weights, weight_values.size // channels)
        )
        m.output(m.op(name, [x, weights, bias], y, **options))
    return m, [(weights, weight_values, axis), (bias, bias_values, 0)]


LAYERS = ["FULLY_CONNECTED", "CONV_2D", "DEPTHWISE_CONV_2D"]


@case(name=LAYERS)
def compressed_by_tflm_tool(rng, name):
    bits = between(rng, 2, 5)
    m, [(weights, _, axis), _] = layers(rng, name, bits)
    method = spec.LookUpTableCompression(index_bitwidth=bits, mode=spec.PerChannel(axis))
    with warnings.catch_warnings(action="ignore"):  # Tensors this small grow.
        compressed = compress(bytes(m), [spec.Tensor(0, weights.index, [method])])
    result = Case(m, random_inputs(rng, m))
    result.model = bytes(compressed)
    assert b"TFLM_DECODE" in result.model
    return result


def compression_metadata(subgraphs, version=1):
    """Each subgraph is a list of (tensor, buffer of values, bits)."""
    builder = flatbuffers.Builder(0)

    def vector(offsets):
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def entry(tensor, values, bits):
        builder.StartObject(3)
        builder.PrependInt32Slot(0, tensor, 0)
        builder.PrependUint32Slot(1, values, 0)
        builder.PrependUint8Slot(2, bits, 0)
        return builder.EndObject()

    def subgraph(entries):
        tensors = vector([entry(*fields) for fields in entries])
        builder.StartObject(1)
        builder.PrependUOffsetTRelativeSlot(0, tensors, 0)
        return builder.EndObject()

    tables = vector([subgraph(entries) for entries in subgraphs])
    builder.StartObject(2)
    builder.PrependUint32Slot(0, version, 1)
    builder.PrependUOffsetTRelativeSlot(1, tables, 0)
    builder.Finish(builder.EndObject())
    return bytes(builder.Output())


def compressed_by_metadata_of(rng, m, constants, bits):
    """The oracle runs the model as it was before."""
    plain, entries = bytes(m), []
    for tensor, values, axis in constants:
        encoded, tables, _ = as_indices(values, bits, axis)
        tensor.raw.buffer = m.buffer(encoded)
        entries.append((tensor.index, m.buffer(tables), bits))
    m.metadata("COMPRESSION_METADATA", compression_metadata([entries[::-1]]))
    return Case(m, random_inputs(rng, m), lambda *inputs: run_tflm(plain, inputs))


@case(name=LAYERS)
def compressed_by_metadata(rng, name):
    bits = between(rng, 1, 7)
    return compressed_by_metadata_of(rng, *layers(rng, name, bits), bits)


@case(dtype=["int16", "int32", "float32", "bool"])
def compressed_part(rng, dtype):
    m, shape, bits = Model(), random_shape(rng), between(rng, 1, 7)
    values = from_few_values(rng, shape, dtype, bits, None)
    x, part = m.input(shape, dtype), m.constant(values)
    m.op("CONCATENATION", [part, x, part], m.like(x, [3 * shape[0], *shape[1:]]), axis=0)
    return compressed_by_metadata_of(rng, m, [(part, values, None)], bits)


SYMBOL = 0x8000 | 1 << 11


@pytest.mark.parametrize(
    ("encoded", "ancillary", "words"),
    [
        (bytes(4), bytes(15), ["15 bytes", "16"]),
        (bytes(4), recipe(127, b""), ["method 127"]),
        (bytes(4), b"\0\2" + recipe(INDICES, bytes(4), 2, 4)[2:], ["version 2"]),
        (bytes(4), recipe(INDICES, bytes(4), 0, 4), ["0 bits"]),
        (bytes(3), recipe(INDICES, bytes(4), 2, 4), ["4 bytes", "only 3"]),
        (bytes(4), recipe(INDICES, bytes(3), 2, 4), ["4 values", "only 3"]),
        (bytes(3) + b"\3", recipe(INDICES, bytes(3), 2, 3), ["4 values", "only 3"]),
        (bytes(4), recipe(INDICES, bytes(4), 2 | 1 << 4, 4), ["32 values", "only 4"]),
        (bytes(4), recipe(INDICES, bytes(4), 2 | 2 << 4, 4), ["axis 2"]),
        (bytes(1), recipe(PRUNED, b""), ["2 bytes", "only 1"]),
        (b"\1\7", recipe(PRUNED, bytes(3)), ["4 values", "only 3"]),
        (bytes(1), recipe(HUFFMAN, np.uint16([SYMBOL, SYMBOL]).tobytes()), ["Huffman", "1 bytes"]),
        (b"\0\1", recipe(HUFFMAN, np.uint16([SYMBOL]).tobytes()), ["Huffman", "1 entries"]),
        (bytes(9), recipe(HUFFMAN, np.uint16([0, 0]).tobytes()), ["Huffman"]),
    ],
)
def test_damaged_encoding_is_refused(encoded, ancillary, words):
    assert_refused(decoder(encoded, ancillary, [2, 8], quant=Quant(1)), "TFLM_DECODE", *words)


def test_encoded_data_must_be_stored():
    m = Model()
    ancillary = np.frombuffer(recipe(PRUNED, bytes(8)), np.uint8)
    m.custom("TFLM_DECODE", [m.input([1], "uint8", name="live"), ancillary], m.tensor([8], "int8"))
    assert_refused(m, "live", "stored")


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        (compression_metadata([[(1, 2, 2)]], version=2), ["version 2"]),
        (compression_metadata([[(1, 2, 8)]]), ["8 bits"]),
        (compression_metadata([[(1, 2, 3)]]), ["3 bytes", "only 2"]),
        (compression_metadata([[(1, 0, 2)]]), ["only 0"]),
        (compression_metadata([[(1, 99, 2)]]), ["only 0"]),
        (compression_metadata([[(1, 2, 2)]])[:-8], ["COMPRESSION_METADATA", "damaged"]),
        (compression_metadata([[(1, 2, 2)] * 1025]), ["1025", "1024"]),
        (compression_metadata([[]]), ["32 bytes", "has 2"]),
    ],
    ids=range(8),
)
def test_damaged_metadata_is_refused(metadata, words):
    m = Model()
    x, part = m.input([8]), m.tensor([8])
    part.raw.buffer = m.buffer(bytes(2))
    assert (part.index, m.buffer(bytes(16))) == (1, 2)
    m.op("CONCATENATION", [x, part], m.tensor([16]))
    m.metadata("COMPRESSION_METADATA", metadata)
    assert_refused(m, *words)
