"""Finds an operator's options table in the schema, and fills it from keyword arguments."""

from typing import Any

from ai_edge_litert import schema_py_generated as schema

# Operators whose table is not named after them.
_TABLE_OF = {
    "AVERAGE_POOL_2D": "Pool2D",
    "MAX_POOL_2D": "Pool2D",
    "L2_POOL_2D": "Pool2D",
    "CONV_3D_TRANSPOSE": "Conv3D",
    "L2_NORMALIZATION": "L2Norm",
    "MAXIMUM": "MaximumMinimum",
    "MINIMUM": "MaximumMinimum",
    "MEAN": "Reducer",
    "SUM": "Reducer",
    "REDUCE_ALL": "Reducer",
    "REDUCE_ANY": "Reducer",
    "REDUCE_MAX": "Reducer",
    "REDUCE_MIN": "Reducer",
    "REDUCE_PROD": "Reducer",
}

# Fields that take an enumerator's name.
_ENUM_OF = {
    "padding": schema.Padding,
    "fusedActivationFunction": schema.ActivationFunctionType,
    "mode": schema.MirrorPadMode,
    "weightsFormat": schema.FullyConnectedOptionsWeightsFormat,
    "quantizedBiasType": schema.TensorType,
    "outputType": schema.TensorType,
    "outType": schema.TensorType,
    "inDataType": schema.TensorType,
    "outDataType": schema.TensorType,
}

_SHORT_NAMES = {"activation": "fused_activation_function"}


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


_TABLES = {
    _folded(name.removesuffix("Options")): name
    for name in vars(schema.BuiltinOptions)
    if name.endswith("Options")
}


def set_options(operator: Any, name: str, values: dict[str, Any]) -> None:
    """Gives `operator` the options table of the built-in `name`, if it has one."""
    table_name = _TABLES.get(_folded(_TABLE_OF.get(name, name)))
    if table_name is None:
        if values:
            raise TypeError(f"{name} has no options, but was given {sorted(values)}")
        return
    table = getattr(schema, table_name + "T")()
    fields = {_folded(field): field for field in vars(table)}
    for key, value in values.items():
        field = fields.get(_folded(_SHORT_NAMES.get(key, key)))
        if field is None:
            raise TypeError(f"{table_name} has no field {key}; it has {sorted(vars(table))}")
        if isinstance(value, str) and field in _ENUM_OF:
            value = getattr(_ENUM_OF[field], value.upper())
        setattr(table, field, value)
    operator.builtinOptionsType = getattr(schema.BuiltinOptions, table_name)
    operator.builtinOptions = table
