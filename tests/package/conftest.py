import importlib
import sys

import numpy as np
import pytest

from cli.models import two_dense_layers
from support import Case, random_inputs
from support.builds import build_in_preset


@pytest.fixture(scope="session")
def module():
    """`import midge`, from the release build, to which it adds only the bindings."""
    options = "-DMIDGE_BUILD_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"
    sys.path.insert(0, str(build_in_preset("release", "midge_python", *options) / "python"))
    return importlib.import_module("midge")


@pytest.fixture(scope="session")
def dense():
    model = two_dense_layers()
    case = Case(model, random_inputs(np.random.default_rng(0), model, steps=3))
    assert len(np.unique(case.expected[0])) > 4, "the model shows nothing"
    return case
