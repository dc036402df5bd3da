"""PyTorch models, through litert-torch and its quantiser."""

import pickle
from collections.abc import Sequence
from typing import Any

import torch

from .port_order import in_signature_order
from .source import Input, Refusal, Request, Sample, fixed_inputs, from_python

_CHECKPOINT_KEYS = ("state_dict", "model_state_dict", "model")


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value]


class _Flat(torch.nn.Module):
    """Gives a flat tuple of outputs, and may take its inputs with the channels last."""

    def __init__(self, inner: Any, channels_last: bool) -> None:
        super().__init__()
        self.inner = inner
        self.channels_last = channels_last
        # An exported module refuses eval(), which would reach it.
        self.training = False

    def forward(self, *args: Any) -> tuple[Any, ...]:
        if self.channels_last:
            args = tuple(value.movedim(-1, 1) if value.ndim > 2 else value for value in args)
        return tuple(_leaves(self.inner(*args)))


def _load_exported(request: Request) -> tuple[Any, list[Input]]:
    try:
        program = torch.export.load(request.path)
    except Exception as error:
        raise Refusal(
            f"PyTorch {torch.__version__} cannot load {request.path}. "
            f"Save it with torch.export.save() in that version. PyTorch says: {error}"
        ) from error
    for node in program.graph.nodes:
        schema = getattr(node.target, "_schema", None)
        for argument, value in zip(schema.arguments if schema else (), node.args, strict=False):
            if argument.name in ("train", "training") and value is True:
                raise Refusal(
                    f"{request.path} was exported in training mode, as its {node.name} shows. "
                    "Call model.eval() before torch.export.export()."
                )
    examples = {node.name: node.meta.get("val") for node in program.graph.nodes}
    declared = [
        (
            name,
            str(examples[name].dtype).removeprefix("torch."),
            [length if isinstance(length, int) else None for length in examples[name].shape],
        )
        for name in program.graph_signature.user_inputs
    ]
    # The guards would hold the program to the batch size that it was exported with.
    module = program.module(check_guards=False)
    module.validate_inputs = False
    return module, fixed_inputs(declared, request)


def _state_dict(path: str) -> Any:
    """A training checkpoint holds it beside the optimiser's state."""
    try:
        saved = torch.load(path, "cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise Refusal(
            f"{path} holds something other than tensors. "
            "Write it with torch.save(model.state_dict(), FILE)."
        ) from error
    for key in _CHECKPOINT_KEYS:
        if isinstance(saved, dict) and isinstance(saved.get(key), dict):
            return saved[key]
    return saved


def _load_source(request: Request) -> tuple[Any, list[Input]]:
    if not request.input_shapes:
        raise Refusal(
            "a PyTorch module does not declare its inputs. "
            "Pass --input-shape, such as 1,3,96,96, for each."
        )
    module = from_python(request, torch.nn.Module)
    if request.weights:
        module.load_state_dict(_state_dict(request.weights))
    declared = [("input", "float32", shape) for shape in request.input_shapes]
    return module.cpu().eval(), fixed_inputs(declared, request)


def _with_channels_last(port: Input) -> Input:
    if len(port.shape) <= 2:
        return port
    batch, channels, *rest = port.shape
    return Input(port.name, port.dtype, (batch, *rest, channels))


def _quantized(model: bytes, quantize: str, feeds: Sequence[dict[str, Any]]) -> bytes:
    from ai_edge_quantizer import calibrator, quantizer, recipe, recipe_manager
    from ai_edge_quantizer.utils import qsv_utils

    chosen = recipe.static_wi8_ai8() if quantize == "int8" else recipe.static_wi8_ai16()
    manager = recipe_manager.RecipeManager()
    manager.load_quantization_recipe(chosen)
    # The default, a moving average of the ranges, clips values and depends on the samples' order.
    ranges = calibrator.Calibrator(model, num_threads=1, qsv_update_func=qsv_utils.min_max_update)
    ranges.calibrate({"serving_default": feeds}, manager)
    result = quantizer.Quantizer(bytearray(model), chosen).quantize(ranges.get_model_qsvs())
    return bytes(result.quantized_model)


class TorchSource:
    def __init__(self, request: Request) -> None:
        module, self.inputs = (_load_source if request.function else _load_exported)(request)
        self._module = _Flat(module, request.channels_last)
        if request.channels_last:
            self.inputs = [_with_channels_last(port) for port in self.inputs]
            request.notes.append("moved the inputs' channels last")
        try:
            with torch.no_grad():
                self._module(*self._zeros())
        except Exception as error:
            raise Refusal(
                f"the model cannot run on inputs of shape {[port.shape for port in self.inputs]}. "
                f"Pass another --input-shape, or export it with that one. PyTorch says: {error}"
            ) from error

    def _zeros(self) -> tuple[Any, ...]:
        return tuple(torch.zeros(p.shape, dtype=getattr(torch, p.dtype)) for p in self.inputs)

    def run(self, sample: Sample) -> Sample:
        with torch.no_grad():
            return [output.numpy() for output in self._module(*map(torch.tensor, sample))]

    def convert(self, quantize: str, calibration: Sequence[Sample]) -> bytes:
        # These take long to import, and describing a model does not need them.
        import litert_torch
        from ai_edge_litert import schema_py_generated

        model = bytes(litert_torch.convert(self._module, self._zeros()).model_content())
        names = [f"args_{index}" for index in range(len(self.inputs))]
        if quantize != "none":
            feeds = [dict(zip(names, sample, strict=True)) for sample in calibration]
            model = _quantized(model, quantize, feeds)
        return in_signature_order(model, names, schema_py_generated)
