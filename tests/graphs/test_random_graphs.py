"""Whole graphs against TFLM. These find what single operators cannot: faults of the plan."""

from graphs.random_graph import ALL_LAYERS, NETWORK_LAYERS, random_graph
from support import case

TYPES = ["int8", "int16", "float32"]


@case(dtype=TYPES, sample=range(2))
def random_network(rng, dtype, sample):
    return random_graph(rng, dtype, NETWORK_LAYERS)


@case(dtype=TYPES, sample=range(3))
def random_mixture(rng, dtype, sample):
    return random_graph(rng, dtype, ALL_LAYERS)
