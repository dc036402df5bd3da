"""The demo's trained network, as a converter wrote it, on real pictures."""

import numpy as np

from examples.demo import fashion_mnist
from support import assert_matches, run_midge, run_tflm
from support.paths import ROOT


def test_it_classifies_as_tflm_does():
    model = (ROOT / "examples/demo/fashion.tflite").read_bytes()
    pictures, labels = (part[:100] for part in fashion_mnist.load("t10k"))
    batches = pictures[:, np.newaxis]
    scores = run_midge(model, [batches])
    assert_matches(scores, run_tflm(model, [(np.round(batches * 255) - 128).astype(np.int8)]))
    assert np.mean(scores[0][:, 0].argmax(axis=1) == labels) > 0.8
