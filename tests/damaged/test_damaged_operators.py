"""Nodes that contradict themselves, and would make an unchecked kernel leave its buffers."""

import pytest

from damaged.sound import BIAS, INPUT, convolution, dense, depthwise, single
from support import assert_refused

POOL = {"padding": "VALID", "stride_h": 1, "stride_w": 1, "filter_width": 2}


@pytest.mark.parametrize(
    ("name", "inputs", "result", "options", "words"),
    [
        ("ADD", [(7, 11), (7, 11)], [2, 11], {}, ["result", "size 2", "produces 7"]),
        ("ADD", [(2, 17), (2, 13)], [2, 17], {}, ["17", "13"]),
        ("CONCATENATION", [(2, 6), (2, 7)], [2, 7], {"axis": 1}, ["result", "size 7", "13"]),
        ("RESIZE_BILINEAR", [(1, 3, 3, 1), [17, 9]], [1, 2, 2, 1], {}, ["result", "size 2", "17"]),
        ("RESHAPE", [(17,), [19]], [19], {}, ["17", "19"]),
        ("SLICE", [(14,), [30], [2]], [2], {}, ["30", "14"]),
        ("TRANSPOSE", [(3, 3), [1, 1]], [3, 3], {}, ["permutation", "1"]),
        (
            "MAX_POOL_2D",
            [(1, 4, 4, 1)],
            [1, 3, 3, 1],
            POOL | {"filter_height": 0},
            ["window", "of 0"],
        ),
    ],
)
def test_one_operator(name, inputs, result, options, words):
    assert_refused(single(name, inputs, result, **options), "node 0", name, *words)


@pytest.mark.parametrize(
    ("sound", "field", "value", "words"),
    [
        (convolution, "strideW", 0, ["CONV_2D", "stride of 0"]),
        (convolution, "dilationHFactor", -3, ["CONV_2D", "dilation", "-3"]),
        (convolution, "padding", 55, ["CONV_2D", "padding", "55"]),
        (convolution, "fusedActivationFunction", 44, ["CONV_2D", "activation", "44"]),
        (depthwise, "depthMultiplier", 80, ["DEPTHWISE_CONV_2D", "depth_multiplier", "80"]),
    ],
)
def test_option(sound, field, value, words):
    m = sound()
    setattr(m.raw.operators[0].builtinOptions, field, value)
    assert_refused(m, "node 0", *words)


def test_bias_too_short():
    m = convolution()
    m.raw.tensors[BIAS].shape = [12]
    assert_refused(m, "node 0", "offsets", "12", "17")


def test_dense_input_does_not_fit_its_filter():
    m = dense()
    m.raw.tensors[INPUT].shape = [1, 14]
    assert_refused(m, "node 0", "FULLY_CONNECTED", "14", "23")
