"""The generators reach every tuned kernel, so none escapes the twin tests."""

import re
import subprocess

import pytest

from support.cases import all_generators
from twin.twin import ISAS, host_driver, kernels_chosen


def kernels_linked(isa):
    symbols = subprocess.check_output(["nm", "--demangle", host_driver()], text=True)
    pattern = rf" [TW] midge::({isa}::\w+)\(midge::Call&\)$"
    return set(re.findall(pattern, symbols, re.MULTILINE))


@pytest.mark.slow
@pytest.mark.parametrize("isa", ISAS)
def test_every_tuned_kernel_is_exercised(isa, seeds):
    cases = [generator.case(seed) for generator in all_generators() for seed in seeds]
    linked = kernels_linked(isa)
    assert linked
    assert sorted(linked - kernels_chosen(cases, isa)) == []
