"""The runtimes that say what is right. Each runs in a child process, because they can crash."""

import ctypes
import faulthandler
import multiprocessing
import os
import tempfile
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import SupportsBytes

import numpy as np
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema
from tflite_micro.python.tflite_micro import runtime as tflm

from support.builder import Array

_TFLM_ARENA_BYTES = 16 << 20
_HANG_SECONDS = 300
_M_PERTURB = -6


class OracleError(Exception):
    """The oracle refused the model, or crashed on it."""


def _isolated(name: str, work: Callable[[], list[Array]]) -> list[Array]:
    def child(pipe: Connection, log: int) -> None:
        faulthandler.disable()
        os.dup2(log, 2)
        try:
            pipe.send(work())
        except Exception as error:
            pipe.send(repr(error))

    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryFile() as log, receiver:
        process = context.Process(target=child, args=(sender, log.fileno()))
        process.start()
        sender.close()
        try:
            result = receiver.recv() if receiver.poll(_HANG_SECONDS) else "it hung"
        except EOFError:
            result = "it crashed"
        process.kill()
        process.join()
        if isinstance(result, list):
            return result
        log.seek(0)
        raise OracleError(f"{name} failed: {result}\n{log.read().decode(errors='replace')}")


def _each_step(
    inputs: Sequence[Array], invoke: Callable[[list[Array]], list[Array]]
) -> list[Array]:
    steps = len(inputs[0]) if inputs else 1
    results = [invoke([np.array(values[step]) for values in inputs]) for step in range(steps)]
    return [np.stack(output) for output in zip(*results, strict=True)]


def run_tflm(model: SupportsBytes | bytes, inputs: Sequence[Array]) -> list[Array]:
    """Runs TensorFlow Lite Micro's reference kernels. Arrays have a leading axis of steps."""
    data = bytes(model)

    def work() -> list[Array]:
        # Some of TFLM's operators leave outputs unwritten until they have enough samples, so its
        # arena must start as zeros. With this, glibc fills what it allocates with 0xFF ^ 0xFF.
        ctypes.CDLL(None).mallopt(_M_PERTURB, 0xFF)
        interpreter = tflm.Interpreter.from_bytes(data, arena_size=_TFLM_ARENA_BYTES)
        ctypes.CDLL(None).mallopt(_M_PERTURB, 0)
        count = schema.Model.GetRootAs(data).Subgraphs(0).OutputsLength()

        def invoke(values: list[Array]) -> list[Array]:
            for index, value in enumerate(values):
                interpreter.set_input(value, index)
            interpreter.invoke()
            return [np.array(interpreter.get_output(index)) for index in range(count)]

        return _each_step(inputs, invoke)

    return _isolated("TFLM", work)


def run_litert(model: SupportsBytes | bytes, inputs: Sequence[Array]) -> list[Array]:
    """Runs LiteRT's reference kernels. Arrays have a leading axis of steps."""
    data = bytes(model)

    def work() -> list[Array]:
        interpreter = litert.Interpreter(
            model_content=data, experimental_op_resolver_type=litert.OpResolverType.BUILTIN_REF
        )
        interpreter.allocate_tensors()

        def invoke(values: list[Array]) -> list[Array]:
            for details, value in zip(interpreter.get_input_details(), values, strict=True):
                interpreter.set_tensor(details["index"], value)
            interpreter.invoke()
            return [interpreter.get_tensor(d["index"]) for d in interpreter.get_output_details()]

        return _each_step(inputs, invoke)

    return _isolated("LiteRT", work)
