import numpy as np
import pytest

from compiler.networks import Network
from support.paths import ROOT


def _separable():
    """It starts as vww does, and ends in a layer too deep for three pixels to fit a slice."""
    net = Network(np.random.default_rng(0), [1, 96, 96, 3])
    x = net.conv(net.input, 8, stride=2, activation="RELU")
    for stride, units in ((1, 16), (2, 32), (2, 32), (2, 64), (2, 256), (1, 256)):
        x = net.depthwise(x, stride=stride, activation="RELU")
        x = net.conv(x, units, size=1, activation="RELU")
    net.dense(x, 10)
    return bytes(net.model)


@pytest.fixture
def network():
    """Reads one of the corpus's real models, or gives "ours"."""

    def read(name):
        if name == "ours":
            return _separable()
        real = ROOT.parent / "shared" / "corpus" / "real" / name / "model.tflite"
        return real.read_bytes() if real.exists() else pytest.skip("there is no ../shared/corpus")

    return read
