"""Seeded case generators: one definition feeds the differential, twin and fuzz tests."""

import importlib
import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from support.builder import Array, Model
from support.matching import BEYOND, EXACT, Tolerance
from support.oracles import run_litert, run_tflm
from support.paths import BUILD, ROOT
from support.seeded import Rng, random_inputs


class Case:
    """A model, its inputs, and what says which outputs are right.

    Arrays have a leading axis of steps, run with no reset between them. `oracle` is "tflm",
    "litert", or a function from the inputs to the expected outputs.
    """

    def __init__(
        self,
        model: Model,
        inputs: Sequence[Array],
        oracle: str | Callable[..., Sequence[Array]] = "tflm",
        tolerance: Tolerance | None = None,
    ) -> None:
        self.model = bytes(model)
        self.inputs = [
            np.asarray(values, tensor.dtype).reshape(len(values), *tensor.shape)
            for values, tensor in zip(inputs, model.inputs, strict=True)
        ]
        self.tolerance = tolerance or (BEYOND if oracle == "litert" else EXACT)
        self.name = "case"
        self._oracle = oracle

    @cached_property
    def expected(self) -> list[Array]:
        if callable(self._oracle):
            return [np.asarray(output) for output in self._oracle(*self.inputs)]
        return {"tflm": run_tflm, "litert": run_litert}[self._oracle](self.model, self.inputs)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.tflite").write_bytes(self.model)
        for index, values in enumerate(self.inputs):
            np.save(folder / f"input_{index}.npy", values)

    @contextmanager
    def saved_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            folder = BUILD / "failures" / self.name
            self.save(folder)
            error.add_note(f"{self.name} is saved in {folder}")
            raise


@dataclass(frozen=True)
class Generator:
    name: str
    make: Callable[[Rng], Case | Model]

    def case(self, seed: int) -> Case:
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), seed])
        made = self.make(rng)
        result = made if isinstance(made, Case) else Case(made, random_inputs(rng, made))
        result.name = f"{self.name}-seed{seed}"
        return result


@dataclass(frozen=True)
class Generators:
    """What `@case` leaves in a test module, for conftest.py to turn into tests."""

    members: list[Generator]


def case(function: Callable[..., Case | Model] | None = None, /, **variants: Sequence[Any]) -> Any:
    """Marks `function(rng)` as a generator. It returns a Case, or a Model to run on random input.

    `@case(dtype=["int8", "int16"])` makes one generator for each combination of the values.
    """
    if function is None:
        return partial(case, **variants)
    return Generators(
        [
            Generator(
                "_".join([function.__name__, *(str(value).lower() for value in values)]),
                partial(function, **dict(zip(variants, values, strict=True))),
            )
            for values in itertools.product(*variants.values())
        ]
    )


def all_generators() -> list[Generator]:
    """Every generator of the operator and graph tests."""
    found: list[Generator] = []
    for folder in ("ops", "graphs"):
        for path in sorted((ROOT / "tests" / folder).glob("test_*.py")):
            for value in vars(importlib.import_module(f"{folder}.{path.stem}")).values():
                if isinstance(value, Generators):
                    found += value.members
    return found
