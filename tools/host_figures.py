"""Times Midge beside the two Python wheels on this computer, with one thread each."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter as LiteRt
from tflite_micro import runtime

from support.paths import MIDGE

_ROUNDS = 5
_SECONDS_A_ROUND = 0.2
_MOST_INVOKES = 100


def _fastest_nanoseconds(invoke: Callable[[], object]) -> int:
    """By the rule of `midge bench`."""
    times: list[int] = []
    while len(times) < _MOST_INVOKES and sum(times) < _SECONDS_A_ROUND * 1e9:
        start = time.perf_counter_ns()
        invoke()
        times.append(time.perf_counter_ns() - start)
    return min(times)


def time_side_by_side(model: Path, sample: Path) -> tuple[int, int, int]:
    """The nanoseconds of an invoke in Midge, tflite-micro and ai-edge-litert."""
    values = np.load(sample)[0]
    micro = runtime.Interpreter.from_file(str(model))
    micro.set_input(values, 0)
    lite = LiteRt(model_path=str(model), num_threads=1)
    lite.allocate_tensors()
    lite.set_tensor(lite.get_input_details()[0]["index"], values)
    command: list[str | Path] = [MIDGE, "bench", model, "--input", sample, "--json"]

    rounds = [
        (
            json.loads(subprocess.check_output(command))["invoke_nanoseconds"],
            _fastest_nanoseconds(micro.invoke),
            _fastest_nanoseconds(lite.invoke),
        )
        for _ in range(_ROUNDS)
    ]
    ours, micros, lites = zip(*rounds, strict=True)
    return min(ours), min(micros), min(lites)
