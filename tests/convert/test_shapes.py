"""How a trained model's open shapes are fixed. This needs no framework."""

import importlib.util
import re
from pathlib import Path

import pytest

from support.paths import ROOT

# By its path, since importing `midge` needs the native module.
_spec = importlib.util.spec_from_file_location("source", ROOT / "python/midge/convert/source.py")
source = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(source)


def fixed(declared, given):
    request = source.Request("net.keras", "", "", given, False, Path())
    return source.fixed_inputs([("x", "float32", declared)], request)[0].shape


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ((None, 4, 3), [], (1, 4, 3)),
        ((8, 4), [], (1, 4)),
        ((None,), [], (1,)),
        ((5,), [], (5,)),
        ((), [], ()),
        ((None, None, 3), [[2, 7, 3]], (2, 7, 3)),
        (None, [[1, 2, 3]], (1, 2, 3)),
    ],
)
def test_the_batch_is_one_unless_a_shape_is_given(declared, given, expected):
    assert fixed(declared, given) == expected


@pytest.mark.parametrize(
    ("declared", "given", "remedy"),
    [
        ((None, None, 3), [], "--input-shape 1,N,3"),
        ((None, 96, 96, 3), [[96, 96, 3]], "--input-shape 1,96,96,3"),
        (None, [], "Pass --input-shape."),
        ((None, 3), [[1, 3], [1, 3]], "one for each input"),
    ],
)
def test_a_shape_that_cannot_be_fixed_gets_a_remedy(declared, given, remedy):
    with pytest.raises(source.Refusal, match=re.escape(remedy)):
        fixed(declared, given)
