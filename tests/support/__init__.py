"""What the Python tests share: a model builder, seeded values, oracles and ways to run Midge."""

from support.builder import Graph, Model, Quant, Tensor
from support.cases import Case, case
from support.matching import BEYOND, EXACT, HYBRID, Tolerance, assert_matches
from support.midge import assert_case, assert_refused, assert_run_fails, run_midge
from support.oracles import OracleError, run_litert, run_tflm
from support.seeded import (
    Rng,
    accumulator_quant,
    between,
    broadcastable_shapes,
    chance,
    covering_quant,
    pick,
    random_activation,
    random_bias,
    random_inputs,
    random_quant,
    random_shape,
    random_values,
    random_weights,
    window_output,
)

__all__ = [
    "BEYOND",
    "EXACT",
    "HYBRID",
    "Case",
    "Graph",
    "Model",
    "OracleError",
    "Quant",
    "Rng",
    "Tensor",
    "Tolerance",
    "accumulator_quant",
    "assert_case",
    "assert_matches",
    "assert_refused",
    "assert_run_fails",
    "between",
    "broadcastable_shapes",
    "case",
    "chance",
    "covering_quant",
    "pick",
    "random_activation",
    "random_bias",
    "random_inputs",
    "random_quant",
    "random_shape",
    "random_values",
    "random_weights",
    "run_litert",
    "run_midge",
    "run_tflm",
    "window_output",
]
