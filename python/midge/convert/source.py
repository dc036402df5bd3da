"""What the converter needs of a trained model, whichever framework holds it."""

import importlib.util
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

Sample = Sequence[NDArray[Any]]
"""An array for each input, or for each output."""

OpenShape = Sequence[int | None] | None
"""None stands for a size that is open, or for a shape whose very rank is."""


class Refusal(Exception):
    """Its text names the cause and the remedy."""


@dataclass(frozen=True)
class Input:
    name: str
    dtype: str
    shape: tuple[int, ...]


@dataclass
class Request:
    path: str
    function: str
    """If `path` is Python source, the name in it that gives the model."""
    weights: str
    input_shapes: list[list[int]]
    channels_last: bool
    folder: Path
    """For scratch files."""
    notes: list[str] = field(default_factory=list)


class Source(Protocol):
    inputs: list[Input]

    def run(self, sample: Sample) -> Sample:
        """The float model's outputs."""

    def convert(self, quantize: str, calibration: Sequence[Sample]) -> bytes:
        """A .tflite file whose inputs and outputs are in the float model's order."""


def _fixed_shape(title: str, declared: OpenShape, given: Sequence[int] | None) -> tuple[int, ...]:
    if declared is None:
        if given is None:
            raise Refusal(f"{title} has no declared shape. Pass --input-shape.")
        return tuple(given)
    fixed = [1, *declared[1:]] if len(declared) > 1 or None in declared else [*declared]
    example = ",".join(str(length or "N") for length in fixed)
    if given is not None:
        if len(given) != len(declared):
            raise Refusal(
                f"{title} has shape {tuple(declared)}, but --input-shape gives {tuple(given)}. "
                f"Give every axis, the batch's too, as in --input-shape {example}."
            )
        return tuple(given)
    if None in fixed:
        raise Refusal(
            f"{title} has shape {tuple(declared)}, but a microcontroller needs every size fixed. "
            f"Pass --input-shape {example} with a number for each N."
        )
    return tuple(length or 0 for length in fixed)


def fixed_inputs(declared: Sequence[tuple[str, str, OpenShape]], request: Request) -> list[Input]:
    """Each input with the shape that was asked for, or else with a batch of one."""
    given = request.input_shapes
    if given and len(given) != len(declared):
        raise Refusal(
            f"the model has {len(declared)} inputs, but --input-shape gives {len(given)} shapes. "
            "Give one for each input, in order."
        )
    inputs = []
    for index, (name, dtype, shape) in enumerate(declared):
        fixed = _fixed_shape(f'input {index} ("{name}")', shape, given[index] if given else None)
        if shape is not None and fixed != tuple(shape):
            request.notes.append(f"input {index}: fixed the shape {tuple(shape)} as {fixed}")
        inputs.append(Input(name, dtype, fixed))
    return inputs


def from_python(request: Request, model_type: type) -> Any:
    """Runs the user's file, for a model or for a class or function that makes one."""
    path = Path(request.path).resolve()
    spec = importlib.util.spec_from_file_location("midge_user_model", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # As when the file is run by itself: it finds its neighbours, and sees no argument of ours.
    sys.path.insert(0, str(path.parent))
    sys.argv = [str(path)]
    spec.loader.exec_module(module)
    if not hasattr(module, request.function):
        raise Refusal(
            f"{request.path} defines no {request.function}. Check the name after the colon."
        )
    found = getattr(module, request.function)
    model = found() if callable(found) and not isinstance(found, model_type) else found
    if not isinstance(model, model_type):
        raise Refusal(
            f"{request.function} in {request.path} gives a {type(model).__name__}. "
            f"It must give a {model_type.__module__.partition('.')[0]} {model_type.__name__}."
        )
    return model
