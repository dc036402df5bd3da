"""One small network with twin branches, in the forms that converters give it."""

from typing import Any

import numpy as np

from support.builder import Array, Model, Quant, Tensor

WIDTH = 24
DATA = np.random.default_rng(0).uniform(-1, 1, (4, 1, WIDTH)).astype("float32")


def covering(values: Array) -> Quant:
    low, high = min(values.min(), 0), max(values.max(), 0)
    scale = float(np.float32((high - low) / 255))
    return Quant(scale, int(round(-128 - low / scale)))


class Form:
    """stem -> (left, right) -> left - right -> head. `values` and `node` are by layer."""

    def __init__(
        self,
        *,
        int8: bool = False,
        float_ports: bool = False,
        fused: bool = True,
        separate_bias: bool = False,
        right_first: bool = False,
        detour: bool = False,
        damaged: str = "",
        narrowed: str = "",
    ) -> None:
        self.model = Model()
        self.int8, self.fused, self.separate_bias = int8, fused, separate_bias
        self.damaged, self.narrowed = damaged, narrowed
        self.values: dict[str, Array] = {"input": DATA}
        self.node: dict[str, int] = {}
        self.tensors: dict[str, Tensor] = {}

        if float_ports:
            given = self.model.input([1, WIDTH], name="")
            self.tensors["input"] = self.model.op("QUANTIZE", [given], self.result("input"))
        else:
            dtype, quant = ("int8", covering(DATA)) if int8 else ("float32", None)
            self.tensors["input"] = self.model.input([1, WIDTH], dtype, quant, name="")
        self.dense("stem", "input", seed=1)
        if detour:
            stem = self.tensors["stem"]
            self.tensors["stem"] = self.model.op("TRANSPOSE", [stem, [0, 1]], self.model.like(stem))
        for name in ("right", "left") if right_first else ("left", "right"):
            self.dense(name, "stem", seed=len(name))
        self.values["join"] = self.values["left"] - self.values["right"]
        self.add("join", "SUB", [self.tensors["left"], self.tensors["right"]])
        self.dense("head", "join", seed=2, relu=False)
        if float_ports:
            self.model.op("DEQUANTIZE", [self.tensors["head"]], self.model.tensor([1, WIDTH]))

    def __bytes__(self) -> bytes:
        return bytes(self.model)

    def result(self, name: str) -> Tensor:
        values = self.values[name] / (4 if name == self.narrowed else 1)
        dtype, quant = ("int8", covering(values)) if self.int8 else ("float32", None)
        return self.model.tensor([1, WIDTH], dtype, quant, name="")

    def add(self, name: str, operator: str, inputs: list[Any], **options: Any) -> None:
        self.node[name] = len(self.model.raw.operators)
        self.tensors[name] = self.model.op(operator, inputs, self.result(name), **options)

    def dense(self, name: str, source: str, seed: int, relu: bool = True) -> None:
        rng = np.random.default_rng(seed)
        weights, bias = rng.normal(0, 0.3, (WIDTH, WIDTH)), rng.normal(0, 0.5, WIDTH)
        sums = self.values[source] @ weights.T + bias
        self.values[name] = np.maximum(sums, 0) if relu else sums
        if name == self.damaged:
            weights = rng.permuted(weights)

        x, constant = self.tensors[source], self.model.constant
        if self.int8:
            scale = np.abs(weights).max() / 127
            w = constant(np.round(weights / scale), "int8", Quant(scale))
            scale *= x.raw.quantization.scale[0]
            b = constant(np.round(bias / scale), "int32", Quant(scale))
        else:
            w, b = constant(weights, "float32"), constant(bias, "float32")
        activation = "RELU" if relu and self.fused else "NONE"
        if self.separate_bias:
            self.add(name, "FULLY_CONNECTED", [x, w, None])
            self.add(name, "ADD", [self.tensors[name], b], activation=activation)
        else:
            self.add(name, "FULLY_CONNECTED", [x, w, b], activation=activation)
        if relu and not self.fused:
            self.add(name, "RELU", [self.tensors[name]])
