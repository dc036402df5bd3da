"""Keras models and SavedModels, through TensorFlow's converter."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated
from tensorflow.lite.python.convert import ConverterError

from .port_order import in_signature_order
from .source import Input, Refusal, Request, Sample, fixed_inputs, from_python

_SIGNATURE = "serving_default"

_QUANTIZATIONS = {
    "int8": (tf.lite.OpsSet.TFLITE_BUILTINS_INT8, tf.int8),
    "16x8": (tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8, tf.int16),
}


def _in_natural_order(names: Sequence[str]) -> list[str]:
    """So that output_10 follows output_9."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))


def _signature_names(inputs: Sequence[Input]) -> list[str]:
    """The inputs' own names, as far as TensorFlow would keep them."""
    names = [re.sub("[^a-z0-9]", "_", port.name.lower()) for port in inputs]
    if len(set(names)) == len(names) and all(name[:1].isalpha() for name in names):
        return names
    return [f"input_{index}" for index in range(len(inputs))]


def _load_keras(request: Request) -> Any:
    if request.function:
        model = from_python(request, keras.Model)
    else:
        try:
            model = keras.saving.load_model(request.path, compile=False)
        except Exception as error:
            raise Refusal(
                f"Keras {keras.__version__} cannot load {request.path}. If it has layers of its "
                "own or is from Keras 2, export it as a SavedModel; or give FILE.py:NAME, "
                f"which builds it, and --weights. Keras says: {error}"
            ) from error
    if request.weights:
        model.load_weights(request.weights)
    return model


def _adapt_layers(model: Any, request: Request) -> None:
    """Undoes the settings that serve only training, and that the converter cannot take."""
    layers = list(model._flatten_layers())
    for layer in layers:
        if not isinstance(layer, keras.layers.RNN):
            continue
        if layer.stateful:
            raise Refusal(
                f'the recurrent layer "{layer.name}" is stateful. Make its state inputs and '
                "outputs of the model instead, with initial_state= and return_state=True."
            )
        # It would otherwise become a WHILE loop over lists of tensors.
        if not layer.unroll:
            layer.unroll = True
            request.notes.append(f'unrolled the recurrent layer "{layer.name}"')

    mixed = [layer for layer in layers if layer.dtype_policy.name.startswith("mixed_")]
    for layer in mixed:
        layer.dtype_policy = "float32"
    if mixed:
        request.notes.append("turned mixed precision into float32")


def _refuse_lacking_operators(error: str, path: str) -> None:
    """The converter buries the operations that it lacks in pages of source locations."""
    lacking = sorted(set(re.findall(r"'tf\.(\w+)' op ", error)))
    if any(name.startswith("TensorList") for name in lacking):
        raise Refusal(
            f"{path} has a loop over lists of tensors, as a recurrent layer makes. Convert its "
            ".keras file instead, or build such layers with unroll=True."
        )
    if lacking:
        raise Refusal(
            f"TensorFlow Lite has no operator for {', '.join(lacking)} as {path} uses it. "
            "Replace the layers that do; --verbose shows which they are."
        )


class KerasSource:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._call: Callable[[Sequence[Any]], Any]
        self._tracked: Any
        if Path(request.path).is_dir():
            self._open_saved_model(request)
        else:
            self._open_keras(request)
        self._names = _signature_names(self.inputs)
        specs = [
            tf.TensorSpec(port.shape, port.dtype, name)
            for port, name in zip(self.inputs, self._names, strict=True)
        ]
        self._function = tf.function(self._named_outputs, input_signature=specs)

    def _open_keras(self, request: Request) -> None:
        model = _load_keras(request)
        _adapt_layers(model, request)
        ports = getattr(model, "inputs", None)
        if ports:
            declared = [(port.name, port.dtype, port.shape) for port in ports]
        elif request.input_shapes:
            declared = [("input", "float32", shape) for shape in request.input_shapes]
        else:
            raise Refusal("the model does not declare its inputs. Pass --input-shape.")
        self.inputs = fixed_inputs(declared, request)

        def call(values: Sequence[Any]) -> Any:
            if ports and not isinstance(model, keras.Sequential):
                return model(keras.tree.pack_sequence_as(model.input, values), training=False)
            return model(list(values) if len(values) > 1 else values[0], training=False)

        self._call = call
        # Saving the model itself would trace it again, with the shapes that it declares.
        self._tracked = [variable.value for variable in model.variables]

    def _open_saved_model(self, request: Request) -> None:
        self._tracked = loaded = tf.saved_model.load(request.path)
        signatures = loaded.signatures
        if _SIGNATURE not in signatures and len(signatures) != 1:
            raise Refusal(
                f"{request.path} has the signatures {sorted(signatures)}. "
                f'Save it with just one, or with one named "{_SIGNATURE}".'
            )
        signature = signatures.get(_SIGNATURE) or next(iter(signatures.values()))
        specs = signature.structured_input_signature[1]
        names = _in_natural_order(specs)
        declared = [
            (name, spec.dtype.name, None if spec.shape.rank is None else tuple(spec.shape))
            for name, spec in zip(names, map(specs.get, names), strict=True)
        ]
        self.inputs = fixed_inputs(declared, request)

        def call(values: Sequence[Any]) -> Any:
            results = signature(**dict(zip(names, values, strict=True)))
            return [results[name] for name in _in_natural_order(results)]

        self._call = call

    def _named_outputs(self, *values: Any) -> dict[str, Any]:
        outputs = keras.tree.flatten(self._call(values))
        return {f"output_{index}": output for index, output in enumerate(outputs)}

    def run(self, sample: Sample) -> Sample:
        results = self._function(*sample)
        return [results[name].numpy() for name in _in_natural_order(results)]

    def convert(self, quantize: str, calibration: Sequence[Sample]) -> bytes:
        saved = str(self._request.folder / "saved_model")
        holder = tf.Module()
        holder.tracked = self._tracked
        tf.saved_model.save(holder, saved, {_SIGNATURE: self._function.get_concrete_function()})

        converter = tf.lite.TFLiteConverter.from_saved_model(saved, signature_keys=[_SIGNATURE])
        if quantize != "none":
            operators, port_type = _QUANTIZATIONS[quantize]
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.representative_dataset = lambda: (
                dict(zip(self._names, sample, strict=True)) for sample in calibration
            )
            converter.target_spec.supported_ops = [operators]
            converter.inference_input_type = converter.inference_output_type = port_type
        try:
            model = converter.convert()
        except ConverterError as error:
            _refuse_lacking_operators(str(error), self._request.path)
            raise
        return in_signature_order(model, self._names, schema_py_generated)
