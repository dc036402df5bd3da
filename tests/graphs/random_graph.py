"""Grows a random valid graph: each layer reads tensors made before it, so branches are common."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from support import (
    Model,
    Quant,
    Rng,
    Tensor,
    accumulator_quant,
    between,
    chance,
    pick,
    random_activation,
    random_bias,
    random_quant,
    random_values,
    random_weights,
    window_output,
)

_LARGEST_TENSOR = 1500


class _Grower:
    """Each layer method takes a tensor of rank 4 and returns its results, of rank 4 too."""

    def __init__(self, rng: Rng, dtype: str) -> None:
        self.rng = rng
        self.dtype = dtype
        self.model = Model()
        self.made: list[Tensor] = []

    def add_input(self, shape: Sequence[int]) -> Tensor:
        self.made.append(self.model.input(shape, self.dtype, random_quant(self.rng, self.dtype)))
        return self.made[-1]

    def _rescaled(self, x: Tensor, shape: Sequence[int], gain: float = 1) -> Tensor:
        if x.quant is None:
            return self.model.like(x, shape)
        scale = x.quant.scale * gain * self.rng.uniform(0.7, 1.5)
        zero_point = between(self.rng, -60, 60) if self.dtype == "int8" else 0
        return self.model.tensor(shape, self.dtype, Quant(scale, zero_point))

    def _window(self, x: Tensor) -> tuple[list[int], list[int], dict[str, Any]]:
        """A window's size, its output's first three dimensions, and the options."""
        padding, stride = pick(self.rng, ["SAME", "VALID"]), pick(self.rng, [1, 1, 2])
        side = pick(self.rng, [1, 2, 3, 3])
        size = [side if padding == "SAME" else min(side, x.shape[axis]) for axis in (1, 2)]
        shape = [window_output(x.shape[1 + i], size[i], stride, padding) for i in (0, 1)]
        options = {"padding": padding, "stride_h": stride, "stride_w": stride}
        return size, [x.shape[0], *shape], options

    def _weighted(
        self, name: str, x: Tensor, filters: list[int], axis: int, outer: list[int], **options: Any
    ) -> Tensor:
        rng, channels = self.rng, filters[axis]
        weight_type = "float32" if self.dtype == "float32" else "int8"
        weights = random_weights(rng, self.model, filters, weight_type, axis)
        bias_type = "int64" if self.dtype == "int16" else "int32"
        bias = random_bias(rng, self.model, x, weights, channels, bias_type)
        quant = accumulator_quant(rng, x, weights, math.prod(filters) // channels)
        if quant and self.dtype == "int8":
            # A zero point at the top of the range would leave RELU nothing to pass on.
            quant = Quant(quant.scale, min(quant.zero_point, 30))
        y = self.model.tensor([*outer, channels], self.dtype, quant)
        self.model.op(name, [x, weights, bias], y, activation=random_activation(rng), **options)
        return y

    def _reshaped(self, x: Tensor, shape: Sequence[int]) -> Tensor:
        y = self.model.like(x, shape)
        self.model.op("RESHAPE", [x, list(shape)], y, new_shape=list(shape))
        return y

    def convolution(self, x: Tensor) -> Tensor:
        size, outer, options = self._window(x)
        filters = [pick(self.rng, [1, 3, 4, 8, 10]), *size, x.shape[3]]
        return self._weighted("CONV_2D", x, filters, 0, outer, **options)

    def depthwise(self, x: Tensor) -> Tensor:
        size, outer, options = self._window(x)
        options["depth_multiplier"] = pick(self.rng, [1, 1, 2])
        filters = [1, *size, x.shape[3] * options["depth_multiplier"]]
        return self._weighted("DEPTHWISE_CONV_2D", x, filters, 3, outer, **options)

    def dense(self, x: Tensor) -> Tensor:
        batch, depth, units = x.shape[0], math.prod(x.shape[1:]), between(self.rng, 2, 12)
        flat = self._reshaped(x, [batch, depth])
        y = self._weighted("FULLY_CONNECTED", flat, [units, depth], 0, [batch])
        return self._reshaped(y, [batch, 1, 1, units])

    def pool(self, x: Tensor) -> Any:
        size, outer, options = self._window(x)
        name = pick(self.rng, ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
        y = self.model.like(x, [*outer, x.shape[3]])
        return self.model.op(name, [x], y, filter_height=size[0], filter_width=size[1], **options)

    def mean(self, x: Tensor) -> Any:
        y = self._rescaled(x, [x.shape[0], 1, 1, x.shape[3]])
        return self.model.op("MEAN", [x, [1, 2]], y, keep_dims=True)

    def binary(self, x: Tensor) -> Any:
        """The other operand is an earlier tensor (x itself too), a new input or a constant."""
        rng = self.rng
        other = pick(
            rng,
            [
                t
                for t in self.made
                if all(a in (1, b) for a, b in zip(t.shape, x.shape, strict=True))
            ],
        )
        if chance(rng, 0.15):
            other = self.add_input(x.shape)
        elif chance(rng, 0.15):
            values = random_values(rng, x.shape[3:], self.dtype)
            other = self.model.constant(values, self.dtype, x.quant)
        # Releases of TFLM round a quantised SUB's scales differently, so the wheel cannot judge it.
        name = pick(rng, ["ADD", "ADD", "MUL", "ADD" if x.quant else "SUB"])
        gain = 1.0
        if x.quant and other.quant:
            product_gain = other.quant.scale * np.iinfo(self.dtype).max
            gain = product_gain if name == "MUL" else 1 + other.quant.scale / x.quant.scale
        operands = [x, other] if chance(rng) else [other, x]
        return self.model.op(name, operands, self._rescaled(x, x.shape, gain))

    def unary(self, x: Tensor) -> Any:
        names = ["RELU", "LEAKY_RELU"] + (["QUANTIZE"] if x.quant else ["NEG", "HARD_SWISH"])
        name = pick(self.rng, names)
        options: dict[str, Any] = {"alpha": 0.2} if name == "LEAKY_RELU" else {}
        return self.model.op(name, [x], self._rescaled(x, x.shape), **options)

    def squash(self, x: Tensor) -> Any:
        """Operators whose output quantisation is fixed."""
        name = pick(self.rng, ["LOGISTIC", "TANH", "SOFTMAX"])
        quant = {
            "int8": Quant(1 / 128) if name == "TANH" else Quant(1 / 256, -128),
            "int16": Quant(1 / 32768),
        }.get(self.dtype)
        # TFLM's fixed-point forms take only a band of input scales.
        if x.quant and not 0.1 < x.quant.scale * np.iinfo(self.dtype).max < 30:
            return self.unary(x)
        options: dict[str, Any] = {"beta": 1.0} if name == "SOFTMAX" else {}
        return self.model.op(name, [x], self.model.tensor(x.shape, self.dtype, quant), **options)

    def reshape(self, x: Tensor) -> Tensor:
        return self._reshaped(x, [x.shape[0], *self.rng.permutation(x.shape[1:]).tolist()])

    def transpose(self, x: Tensor) -> Any:
        order = [0, *self.rng.permutation([1, 2, 3]).tolist()]
        y = self.model.like(x, [x.shape[axis] for axis in order])
        return self.model.op("TRANSPOSE", [x, order], y)

    def pad(self, x: Tensor) -> Any:
        margins = np.zeros((4, 2), np.int32)
        margins[1:3] = self.rng.integers(0, 2, (2, 2))
        y = self.model.like(x, (margins.sum(axis=1) + x.shape).tolist())
        return self.model.op("PAD", [x, margins], y)

    def crop(self, x: Tensor) -> Any:
        begin = [between(self.rng, 0, (size - 1) // 3) for size in x.shape]
        shape = [size - start for size, start in zip(x.shape, begin, strict=True)]
        return self.model.op("SLICE", [x, begin, shape], self.model.like(x, shape))

    def concatenate(self, x: Tensor) -> Any:
        axis = between(self.rng, 1, 3)

        def rest(tensor: Tensor) -> tuple[int, ...]:
            return tensor.shape[:axis] + tensor.shape[axis + 1 :]

        other = pick(self.rng, [t for t in self.made if rest(t) == rest(x)])
        if other.quant != x.quant:
            other = self.model.op("QUANTIZE", [other], self.model.like(x, other.shape))
        shape = list(x.shape)
        shape[axis] += other.shape[axis]
        return self.model.op("CONCATENATION", [x, other], self.model.like(x, shape), axis=axis)

    def split(self, x: Tensor) -> Any:
        axis = between(self.rng, 1, 3)
        parts = next((count for count in (2, 3) if x.shape[axis] % count == 0), 1)
        shape = list(x.shape)
        shape[axis] //= parts
        pieces = [self.model.like(x, shape) for _ in range(parts)]
        return self.model.op("SPLIT", [axis, x], pieces, num_splits=parts)


Layer = Callable[[_Grower, Tensor], Any]

# What a plain convolutional network is made of.
NETWORK_LAYERS: list[Layer] = [
    _Grower.convolution,
    _Grower.convolution,
    _Grower.depthwise,
    _Grower.binary,
    _Grower.pool,
    _Grower.reshape,
]
ALL_LAYERS: list[Layer] = [
    *NETWORK_LAYERS,
    _Grower.binary,
    _Grower.dense,
    _Grower.mean,
    _Grower.unary,
    _Grower.squash,
    _Grower.transpose,
    _Grower.pad,
    _Grower.crop,
    _Grower.concatenate,
    _Grower.split,
]


def random_graph(rng: Rng, dtype: str, layers: Sequence[Layer]) -> Model:
    grower = _Grower(rng, dtype)
    model = grower.model
    batch, channels = pick(rng, [1, 1, 1, 2]), pick(rng, [1, 3, 4, 8])
    grower.add_input([batch, between(rng, 3, 9), between(rng, 3, 9), channels])
    for _ in range(between(rng, 3, 14)):
        sources = [tensor for tensor in grower.made if math.prod(tensor.shape) <= _LARGEST_TENSOR]
        result = pick(rng, layers)(grower, sources[-1] if chance(rng, 0.7) else pick(rng, sources))
        grower.made += [result] if isinstance(result, Tensor) else result

    # Most loose ends are outputs, the rest dead code. Some outputs are also read by later layers.
    read = {index for operator in model.raw.operators for index in operator.inputs}
    results = [tensor for tensor in grower.made if tensor not in model.inputs]
    outputs = [t for t in results[:-1] if chance(rng, 0.15 if t.index in read else 0.85)]
    outputs.insert(between(rng, 0, len(outputs)), results[-1])
    model.output(*outputs)
    return model
