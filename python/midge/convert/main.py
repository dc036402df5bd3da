"""Answers one request of the `midge` command. They talk through the files of a folder.

request.json says what to do, and reply.json gets the inputs and notes, or an error. A conversion
also reads calibration_K.npy and validation_K.npy, and writes model.tflite and expected_K.npy.
"""

import dataclasses
import json
import os
import re
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from .source import Refusal, Request, Sample, Source

_LONGEST_ERROR = 1500
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def _open(framework: str, request: Request) -> Source:
    if framework == "torch":
        from .from_torch import TorchSource

        return TorchSource(request)
    from .from_keras import KerasSource

    return KerasSource(request)


def _samples(folder: Path, stem: str, input_count: int) -> list[Sample]:
    arrays = [np.load(folder / f"{stem}_{index}.npy") for index in range(input_count)]
    return [[np.asarray(values) for values in row] for row in zip(*arrays, strict=True)]


def _convert(source: Source, quantize: str, folder: Path) -> None:
    count = len(source.inputs)
    results = [source.run(sample) for sample in _samples(folder, "validation", count)]
    for index, outputs in enumerate(zip(*results, strict=True)):
        np.save(folder / f"expected_{index}.npy", np.stack(outputs))
    model = source.convert(quantize, _samples(folder, "calibration", count))
    (folder / "model.tflite").write_bytes(model)


def _answer(asked: dict[str, Any], folder: Path) -> dict[str, Any]:
    request = Request(**asked["source"], folder=folder)
    source = _open(asked["framework"], request)
    if asked["quantize"]:
        _convert(source, asked["quantize"], folder)
    return {"inputs": [dataclasses.asdict(port) for port in source.inputs], "notes": request.notes}


def main(folder_name: str) -> None:
    folder = Path(folder_name)
    os.environ.update(KERAS_BACKEND="tensorflow", CUDA_VISIBLE_DEVICES="", JAX_PLATFORMS="cpu")
    asked = json.loads((folder / "request.json").read_text(encoding="utf-8"))
    try:
        reply = _answer(asked, folder)
    except Exception as error:
        traceback.print_exc()
        text = _COLOUR_CODE.sub("", str(error))
        if not isinstance(error, Refusal):
            text = f"cannot convert {asked['source']['path']}: {type(error).__name__}: {text}"
        if len(text) > _LONGEST_ERROR:
            text = f"{text[:_LONGEST_ERROR]} ... (--verbose shows the rest)"
        reply = {"error": text}
    (folder / "reply.json").write_text(json.dumps(reply), encoding="utf-8")
