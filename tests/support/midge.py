"""Runs the `midge` command as a user would."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, SupportsBytes

import numpy as np

from support.builder import Array
from support.cases import Case
from support.matching import assert_matches
from support.paths import MIDGE

_HANG_SECONDS = 600


def _midge(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        [MIDGE, *arguments], capture_output=True, text=True, errors="replace", timeout=_HANG_SECONDS
    )
    # A sanitizer also exits with 1, which must not pass for a refusal.
    assert "Sanitizer" not in result.stderr, result.stderr
    assert "runtime error:" not in result.stderr, result.stderr
    return result


def _run(
    folder: Path, model: SupportsBytes | bytes, inputs: Sequence[Array], flags: Sequence[str]
) -> subprocess.CompletedProcess[str]:
    (folder / "model.tflite").write_bytes(bytes(model))
    arguments: list[str | Path] = ["run", folder / "model.tflite", "--output-dir", folder, *flags]
    for index, values in enumerate(inputs):
        np.save(folder / f"input_{index}.npy", values)
        arguments += ["--input", folder / f"input_{index}.npy"]
    return _midge(*arguments)


def run_midge(model: SupportsBytes | bytes, inputs: Sequence[Array], *flags: str) -> list[Array]:
    """The outputs of `midge run`. Arrays have a leading axis of steps."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = _run(folder, model, inputs, flags)
        assert result.returncode == 0, f"midge run exited with {result.returncode}: {result.stderr}"
        count = len(list(folder.glob("output_*.npy")))
        outputs = [np.load(folder / f"output_{index}.npy") for index in range(count)]
    return outputs if inputs else [output[np.newaxis] for output in outputs]


def assert_case(case: Case, *flags: str) -> None:
    """Midge gives what the case's oracle gives."""
    with case.saved_on_failure():
        expected = case.expected
        assert_matches(run_midge(case.model, case.inputs, *flags), expected, case.tolerance)


def _assert_says(result: subprocess.CompletedProcess[str], path: Path, words: Sequence[str]) -> str:
    # The temporary folder's name must not supply a word by chance.
    message = (result.stdout + result.stderr).replace(str(path), "")
    assert result.returncode == 1, f"expected exit status 1, found {result.returncode}: {message}"
    assert words, "say which words the message must hold"
    missing = [word for word in words if word.lower() not in message.lower()]
    assert not missing, f"the message lacks {missing}: {message}"
    return message


def assert_refused(model: SupportsBytes | bytes, *words: str) -> str:
    """Set-up refuses the model with a message, returned here, that holds `words` in any case."""
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "model.tflite")
        path.write_bytes(bytes(model))
        return _assert_says(_midge("check", path), Path(name), words)


def assert_run_fails(model: SupportsBytes | bytes, inputs: Sequence[Array], *words: str) -> str:
    """Running on `inputs` stops with a message, returned here, that holds `words` in any case."""
    with tempfile.TemporaryDirectory() as name:
        return _assert_says(_run(Path(name), model, inputs, []), Path(name), words)


def bench(model: SupportsBytes | bytes, *flags: str) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile(suffix=".tflite") as file:
        file.write(bytes(model))
        file.flush()
        result = _midge("bench", file.name, "--json", *flags)
    assert result.returncode == 0, result.stderr
    return dict(json.loads(result.stdout))
