"""On the host the command uses vector kernels, so the generated cases hold those to their oracle.

This holds the portable kernels that they stand in for to the same.
"""

import re

from support.cases import all_generators
from support.emulator import Job, run_jobs
from support.matching import assert_matches

REPLACED = {"portable::ConvInt8", "portable::DenseInt8", "portable::DepthwiseInt8"}


def test_replaced_kernels_match_the_oracle(seeds):
    chosen = re.compile(r"conv|dense|fully_connected|depthwise")
    generators = [each for each in all_generators() if chosen.search(each.name)]
    cases = [generator.case(seed) for generator in generators for seed in seeds]
    seen = set()
    results = run_jobs([Job(case.model, case.inputs) for case in cases])
    for case, result in zip(cases, results, strict=True):
        assert result.error == "", case.name
        if REPLACED & set(result.kernels):
            seen |= set(result.kernels)
            with case.saved_on_failure():
                assert_matches(result.outputs, case.expected, case.tolerance)
    assert seen >= REPLACED
