"""The project's own benchmark models: common small networks, with seeded random weights."""

import math
from typing import Any

import numpy as np

from support.builder import Model, Quant, Tensor
from support.paths import ROOT

_ACTIVATION = Quant(0.05, -128)


class _Network:
    """Builds int8 layers, with scales that keep their outputs off the limits of the range."""

    def __init__(self, *shape: int) -> None:
        self.model = Model()
        self.input = self.model.input([1, *shape], "int8", Quant(0.05, 0))
        self._rng = np.random.default_rng(0)

    def _weights(self, source: Tensor, shape: list[int], axis: int) -> list[Tensor]:
        assert source.quant
        channels = shape[axis]
        spread = self._rng.uniform(0.7, 1.3, channels if len(shape) == 4 else 1)
        scales = spread / 73 / math.sqrt(math.prod(shape) / channels)
        filters = self._rng.integers(-127, 128, shape)
        bias = self._rng.integers(-1000, 1000, channels)
        return [
            self.model.constant(filters, "int8", Quant(scales, 0, axis)),
            self.model.constant(bias, "int32", Quant(scales * source.quant.scale)),
        ]

    def _layer(self, name: str, inputs: list[Tensor], shape: list[int], **options: Any) -> Tensor:
        output = self.model.tensor(shape, "int8", _ACTIVATION)
        self.model.op(name, inputs, output, fused_activation_function="RELU", **options)
        return output

    def _window(
        self, name: str, inputs: list[Tensor], depth: int, stride: int, **more: int
    ) -> Tensor:
        _, height, width, _ = inputs[0].shape
        shape = [1, math.ceil(height / stride), math.ceil(width / stride), depth]
        return self._layer(
            name, inputs, shape, padding="SAME", stride_h=stride, stride_w=stride, **more
        )

    def conv(self, source: Tensor, depth: int, size: int = 1, stride: int = 1) -> Tensor:
        weights = self._weights(source, [depth, size, size, source.shape[3]], 0)
        return self._window("CONV_2D", [source, *weights], depth, stride)

    def separable(self, source: Tensor, depth: int, stride: int = 1) -> Tensor:
        channels = source.shape[3]
        inputs = [source, *self._weights(source, [1, 3, 3, channels], 3)]
        return self.conv(
            self._window("DEPTHWISE_CONV_2D", inputs, channels, stride, depth_multiplier=1), depth
        )

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        return self._layer("ADD", [first, second], list(first.shape))

    def dense(self, source: Tensor, width: int) -> Tensor:
        weights = self._weights(source, [width, source.shape[-1]], 0)
        return self._layer("FULLY_CONNECTED", [source, *weights], [1, width])

    def classify(self, source: Tensor, classes: int) -> bytes:
        _, height, width, depth = source.shape
        window = {"filter_height": height, "filter_width": width, "stride_h": 1, "stride_w": 1}
        pooled = self._layer(
            "AVERAGE_POOL_2D", [source], [1, 1, 1, depth], padding="VALID", **window
        )
        scores = self.model.tensor([1, classes], "int8", Quant(1 / 256, -128))
        self.model.op("SOFTMAX", [self.dense(pooled, classes)], scores, beta=1.0)
        return bytes(self.model)


def _separable() -> bytes:
    network = _Network(48, 48, 3)
    values = network.conv(network.input, 8, 3, 2)
    for depth, stride in ((16, 1), (32, 2), (32, 1), (64, 2), (64, 1), (128, 2)):
        values = network.separable(values, depth, stride)
    return network.classify(values, 4)


def _residual() -> bytes:
    network = _Network(16, 16, 3)
    values = network.conv(network.input, 16, 3)
    for depth, stride in ((16, 1), (32, 2)):
        branch = network.conv(network.conv(values, depth, 3, stride), depth, 3)
        values = network.add(
            values if stride == 1 else network.conv(values, depth, 1, stride), branch
        )
    return network.classify(values, 10)


def _autoencoder() -> bytes:
    network = _Network(256)
    values = network.input
    for width in (96, 64, 8, 64, 96, 256):
        values = network.dense(values, width)
    return bytes(network.model)


def benchmark_models() -> dict[str, bytes]:
    return {
        "fashion": (ROOT / "examples" / "demo" / "fashion.tflite").read_bytes(),
        "separable": _separable(),
        "residual": _residual(),
        "autoencoder": _autoencoder(),
    }
