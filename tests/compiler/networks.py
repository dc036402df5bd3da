"""Small int8 networks with the patterns that the compiler's passes look for."""

import numpy as np

from support import (
    Model,
    Quant,
    accumulator_quant,
    pick,
    random_bias,
    random_quant,
    random_values,
    window_output,
)


class Network:
    """`pruned` is the share of each layer's filters that are all zeros."""

    def __init__(self, rng, shape, pruned=0.0):
        self.rng, self.pruned = rng, pruned
        self.model = Model()
        self.input = self.model.input(shape, "int8", random_quant(rng, "int8"))

    def _weighted(self, name, x, shape, axis, outer, **options):
        rng, units = self.rng, shape[axis]
        values = random_values(rng, shape, "int8").clip(-127, 127)
        dead = rng.permutation(units)[: int(units * self.pruned)]
        np.moveaxis(values, axis, 0)[dead] = 0
        scales = rng.uniform(0.002, 0.004, units)
        weights = self.model.constant(values, "int8", Quant(scales, 0, axis))
        bias = random_bias(rng, self.model, x, weights, units)
        quant = accumulator_quant(rng, x, weights, values.size // units)
        y = self.model.tensor([*outer, units], "int8", quant)
        return self.model.op(name, [x, weights, bias], y, **options)

    def _window(self, x, size, stride, padding, dilation=1):
        outer = [1, *(window_output(n, size, stride, padding, dilation) for n in x.shape[1:3])]
        return outer, {"stride_w": stride, "stride_h": stride, "padding": padding}

    def conv(self, x, units, size=3, stride=1, padding="SAME", dilation=1, activation="NONE"):
        outer, options = self._window(x, size, stride, padding, dilation)
        options.update(dilation_w_factor=dilation, dilation_h_factor=dilation)
        shape = [units, size, size, x.shape[3]]
        return self._weighted("CONV_2D", x, shape, 0, outer, activation=activation, **options)

    def depthwise(self, x, size=3, stride=1, padding="SAME", activation="NONE"):
        outer, options = self._window(x, size, stride, padding)
        options.update(depth_multiplier=1, activation=activation)
        shape = [1, size, size, x.shape[3]]
        return self._weighted("DEPTHWISE_CONV_2D", x, shape, 3, outer, **options)

    def dense(self, x, units):
        depth = int(np.prod(x.shape))
        flat = self.model.op("RESHAPE", [x, [1, depth]], self.model.like(x, [1, depth]))
        return self._weighted("FULLY_CONNECTED", flat, [units, depth], 0, [1])

    def pool(self, x, size=2, stride=2, padding="SAME"):
        outer, options = self._window(x, size, stride, padding)
        name = pick(self.rng, ["MAX_POOL_2D", "AVERAGE_POOL_2D"])
        y = self.model.like(x, [*outer, x.shape[3]])
        return self.model.op(name, [x], y, filter_width=size, filter_height=size, **options)

    def pad(self, x, amounts):
        amounts = [[0, 0], *amounts, [0, 0]]
        shape = [size + sum(pair) for size, pair in zip(x.shape, amounts, strict=True)]
        return self.model.op("PAD", [x, amounts], self.model.like(x, shape))

    def unary(self, name, x, **options):
        fixed = {"LOGISTIC": Quant(1 / 256, -128), "TANH": Quant(1 / 128, 0)}
        y = self.model.tensor(x.shape, "int8", fixed.get(name, x.quant))
        return self.model.op(name, [x], y, **options)

    def add(self, a, b):
        quant = Quant(max(a.quant.scale, b.quant.scale) * 1.5, 3)
        return self.model.op("ADD", [a, b], self.model.tensor(a.shape, "int8", quant))


def bulging(rng, size=24):
    """Its middle is far larger than its ends, which is where streaming pays."""
    net = Network(rng, [1, size, size, 2])
    x = net.conv(net.input, 24, activation="RELU")
    x = net.add(x, net.conv(x, 24))
    net.dense(net.pool(net.conv(x, 4, stride=2)), 3)
    return net.model
