"""Writes the files that users feed to `midge run`, and shows what a model receives of them."""

import io
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from cli.models import passthrough
from support.builder import Array, Quant


def picture(image: Image.Image | Array, kind: str = "PNG", **options: Any) -> bytes:
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        file, kind, **options
    )
    return file.getvalue()


def wav(samples: Array, rate: int = 16000, encoding: str = "i2", extensible: bool = False) -> bytes:
    """`samples` has full scale at 1, and a column for each channel if there are several."""
    frames = np.asarray(samples, np.float64).reshape(len(samples), -1)
    width, channels = int(encoding[1]), frames.shape[1]
    if encoding[0] == "f":
        tag, data = 3, frames.astype(f"<{encoding}").tobytes()
    else:
        levels = np.round(frames * 2 ** (8 * width - 1)).astype("<i8") + (128 if width == 1 else 0)
        tag, data = 1, levels.reshape(-1, 1).view(np.uint8)[:, :width].tobytes()
    block = width * channels
    header = struct.pack(
        "<HHIIHH", 0xFFFE if extensible else tag, channels, rate, rate * block, block, 8 * width
    )
    if extensible:
        guid_tail = bytes.fromhex("000000001000800000aa00389b71")
        header += struct.pack("<HHIH", 22, 8 * width, 0, tag) + guid_tail

    def chunk(name: bytes, body: bytes) -> bytes:
        return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)

    chunks = chunk(b"fmt ", header) + chunk(b"JUNK", b"odd") + chunk(b"data", data)
    return chunk(b"RIFF", b"WAVE" + chunks)


def npz(compressed: bool = False, **arrays: Any) -> bytes:
    file = io.BytesIO()
    (np.savez_compressed if compressed else np.savez)(file, **arrays)
    return file.getvalue()


class Echo:
    """Runs files through a model whose output is its input."""

    def __init__(
        self, midge: Any, shape: Sequence[int], dtype: str = "float32", quant: Quant | None = None
    ) -> None:
        self._midge = midge
        self._model = midge.write("echo.tflite", passthrough(shape, dtype, quant))
        self.notes = ""

    def _arguments(self, name: str, content: Any, options: Sequence[str]) -> list[str]:
        if content is not None:
            self._midge.write(name, content.encode() if isinstance(content, str) else content)
        return ["run", self._model, "--input", name, "-o", "out", *options]

    def __call__(self, name: str, content: Any, *options: str) -> Array:
        self.notes = self._midge(*self._arguments(name, content, options)).stderr
        return np.asarray(self._midge.output())

    def each(self, suffix: str, contents: Sequence[bytes], *options: str) -> Array:
        """One row for each file, from one run on a folder of them."""
        (self._midge.folder / "all").mkdir()
        for index, content in enumerate(contents):
            self._midge.write(f"all/{index:03}{suffix}", content)
        return self("all", None, *options)

    def assert_refuses(self, name: str, content: Any, words: Sequence[str], *options: str) -> None:
        message = self._midge.refusal(*self._arguments(name, content, options))
        assert all(word in message for word in words), message
