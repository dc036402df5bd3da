"""Writes the models of these examples and of ../custom_op. From the repository's root:

PYTHONPATH=tests build/venv/bin/python examples/tflm/make_models.py
"""

from pathlib import Path

import numpy as np

from support import Model, Quant

HERE = Path(__file__).parent


def sine() -> Model:
    """Sixteen ramps over one period, weighted by least squares."""
    knots = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    angles = np.linspace(0, 2 * np.pi, 200)
    weights = np.linalg.lstsq(np.maximum(angles[:, None] - knots, 0), np.sin(angles), rcond=None)[0]
    m = Model()
    ramps = m.op(
        "FULLY_CONNECTED",
        [m.input([1, 1], "float32"), np.ones((16, 1), "float32"), -knots.astype("float32")],
        m.tensor([1, 16], "float32"),
        activation="RELU",
    )
    m.op("FULLY_CONNECTED", [ramps, weights[None].astype("float32")], m.tensor([1, 1], "float32"))
    return m


def keyword() -> Model:
    """Takes one frame of 40 features a step, and keeps the last 24 in a resource variable.

    Its "keyword" is a call of two notes, 600 Hz and then 2400 Hz. The weights are designed, not
    trained: one unit hears the low note in the older half, and one the high note in the newer.
    """
    frames, channels, low, high = 24, 40, 7, 23
    contrast = np.zeros(channels)
    contrast[[low, high]] = 3, -3
    notes = np.zeros((2, frames, channels), "float32")
    notes[0, : frames // 2], notes[1, frames // 2 :] = contrast, -contrast

    m = Model()
    frame = m.input([1, channels], "int8", Quant(1 / 256, -128))
    older, whole = [1, (frames - 1) * channels], [1, frames * channels]
    handle = m.op("VAR_HANDLE", [], m.tensor([], "resource"), shared_name="history")
    history = m.op("READ_VARIABLE", [handle], m.like(frame, older))
    window = m.op("CONCATENATION", [history, frame], m.like(frame, whole), axis=1)
    newer = m.op("SLICE", [window, [0, channels], older], m.like(frame, older))
    m.op("ASSIGN_VARIABLE", [handle, newer], [])
    reals = m.op("DEQUANTIZE", [window], m.tensor(whole, "float32"))
    heard = m.op(
        "FULLY_CONNECTED",
        [reals, notes.reshape(2, -1)],
        m.tensor([1, 2], "float32"),
        activation="RELU6",
    )
    both = [heard, np.full((1, 2), 2, "float32"), np.array([-20], "float32")]
    score = m.op("FULLY_CONNECTED", both, m.tensor([1, 1], "float32"))
    m.op("LOGISTIC", [score], m.like(score))
    return m


def l2_normalization() -> Model:
    m = Model()
    x = m.input([8, 64], "float32")
    m.op("L2_NORMALIZATION", [x], m.like(x), version=2)
    return m


if __name__ == "__main__":
    (HERE / "sine.tflite").write_bytes(bytes(sine()))
    (HERE / "keyword.tflite").write_bytes(bytes(keyword()))
    (HERE.parent / "custom_op" / "l2.tflite").write_bytes(bytes(l2_normalization()))
