"""Reads Fashion-MNIST (Zalando SE, MIT licence), as Debian's dataset-fashion-mnist installs it."""

import gzip
import os
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

CLASSES = [
    "T-shirt",
    "trousers",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle boot",
]
PICTURE_SHAPE = (28, 28, 1)

_FOLDER = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def _read_idx(name: str, header_bytes: int) -> NDArray[np.uint8]:
    path = _FOLDER / name
    if not path.is_file():
        raise SystemExit(
            f"{path} is missing. Install the package dataset-fashion-mnist, or set FASHION_MNIST "
            "to a folder that holds the data set's four .gz files."
        )
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header_bytes)


def load(part: Literal["train", "t10k"]) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """Pictures with values from 0 to 1, and their labels."""
    pixels = _read_idx(f"{part}-images-idx3-ubyte.gz", header_bytes=16)
    labels = _read_idx(f"{part}-labels-idx1-ubyte.gz", header_bytes=8)
    return pixels.reshape(-1, *PICTURE_SHAPE).astype(np.float32) / np.float32(255), labels
