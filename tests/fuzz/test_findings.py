"""Models that the fuzzer found. A small arena must judge each as a large one does."""

import subprocess

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from damaged.sound import chain
from support import Model, Quant
from support.builds import build_sanitized


def input_with_a_short_buffer():
    m = chain(2)
    m.raw.tensors[0].buffer = m.buffer(b"abc")
    return m


def result_with_a_short_buffer():
    m = chain(2)
    m.raw.tensors[1].buffer = m.buffer(b"abc")
    return m


def input_marked_as_sparse():
    m = chain(2)
    m.raw.tensors[0].sparsity = schema.SparsityParametersT()
    return m


def int64_bias_aligned_to_four():
    bias = np.int64([0x1234567, -0x7654321])
    for padding in (4, 8):
        m = Model(buffer_alignment=4)
        m.buffer(bytes(padding))
        x = m.input([1, 3, 3, 2], "int16", Quant(0.001))
        weights = m.constant(np.ones([1, 3, 3, 2]), "int8", Quant([0.01, 0.01], 0, 3))
        operands = [x, weights, m.constant(bias, "int64", Quant([1e-5, 1e-5]))]
        m.op("DEPTHWISE_CONV_2D", operands, m.like(x), stride_h=1, stride_w=1, depth_multiplier=1)
        if bytes(m).index(bias.tobytes()) % 8 == 4:
            return m
    raise AssertionError("neither padding misaligned the bias")


@pytest.mark.parametrize(
    "make, accepted",
    [
        (input_with_a_short_buffer, 1),
        (result_with_a_short_buffer, 0),
        (input_marked_as_sparse, 1),
        (int64_bias_aligned_to_four, 1),
    ],
)
def test_every_arena_size(make, accepted, tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(bytes(make()))
    command = [build_sanitized("tests/fuzz/sweep"), "arenas", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, f"{accepted}\n"), result.stderr
