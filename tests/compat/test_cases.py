"""Builds the models that the *_cases.cc files name, and runs those."""

import os
import subprocess

import numpy as np
from flatbuffers import flexbuffers

from ops.test_decode import compression_metadata
from support import Model, Quant
from support.builds import build_sanitized


def one(name, count=512, **options):
    m = Model()
    x = m.input([count])
    m.op(name, [x], m.like(x), **options)
    return m


def chain(offsets=None, count=5):
    m = Model()
    x = m.input([4])
    doubled = m.op("ADD", [x, x], m.like(x))
    square = m.op("RESHAPE", [doubled, m.constant([2, 2], "int32")], m.like(x, [2, 2]))
    m.op("NEG", [square], m.like(square))
    if offsets:
        m.metadata("OfflineMemoryAllocation", np.array([1, 1, count, *offsets], "<i4").tobytes())
    return m


def running_sum():
    m = Model()
    x = m.input([2])
    total = m.op("VAR_HANDLE", [], m.tensor([], "resource"), shared_name="total")
    y = m.op("ADD", [m.op("READ_VARIABLE", [total], m.like(x)), x], m.like(x))
    m.op("ASSIGN_VARIABLE", [total, y], [])
    m.output(y)
    return m


def quantized(variable):
    m = Model()
    x = m.input([2, 3], "int8", Quant(0.5, -7))
    x.raw.isVariable = variable
    m.op("DEQUANTIZE", [x], m.tensor([2, 3], "float32"))
    return m


def compressed():
    m = Model()
    x, addend = m.input([4]), m.constant(np.zeros(4, "float32"))
    m.op("ADD", [x, addend], m.like(x))
    addend.raw.buffer = m.buffer(bytes([0b10100000]))
    table = m.buffer(np.array([5, 7], "float32").tobytes())
    m.metadata("COMPRESSION_METADATA", compression_metadata([[(addend.index, table, 1)]]))
    return m


def scale():
    m = Model()
    x = m.input([4])
    for factor in (2.0, 3.0):
        x = m.custom("Scale", [x], m.like(x), {"factor": factor})
    return m


def two_versions():
    m = Model()
    x = m.input([1])
    m.output(*[m.op("LEAKY_RELU", [x], m.like(x), version=v, alpha=0.25) for v in (1, 2)])
    return m


def caller():
    m = Model()
    x = m.input([1])
    m.custom("Thrice", [x], m.like(x), b"")
    doubler = m.subgraph()
    y = doubler.input([1])
    doubler.op("ADD", [y, y], doubler.like(y))
    return m


def test_cases(tmp_path):
    files = {
        "negate": one("NEG"),
        "newer": one("NEG", version=99),
        "chain": chain(),
        "offline": chain([64, 128, -1, -1, 256]),
        "offline_outside": chain([0, 2**31 - 1, -1, -1, -1]),
        "offline_short": chain([0, 64]),
        "offline_negative": chain([0, -16, -1, -1, -1]),
        "sum": running_sum(),
        "quantized": quantized(False),
        "variable": quantized(True),
        "compressed": compressed(),
        "scale": scale(),
        "two_versions": two_versions(),
        "caller": caller(),
        "options": flexbuffers.Dumps(
            {"factor": 1.5, "name": "mel", "on": True, "sizes": [1, -300]}
        ),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(bytes(content))
    program = build_sanitized("tests/compat/tflm_cases")
    subprocess.run([program], env={**os.environ, "MIDGE_MODELS": str(tmp_path)}, check=True)
