"""Turns each `@case` generator into tests, and lets the command line choose the seeds."""

import pytest

pytest.register_assert_rewrite("support")

from support.cases import Generator, Generators  # noqa: E402
from support.midge import assert_case  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=6, help="how many cases each generator makes")
    parser.addoption("--seed", type=int, help="make only the case with this seed")
    parser.addoption(
        "--oracle-only", action="store_true", help="check the generators alone, without Midge"
    )


def _seeds(config):
    only = config.getoption("seed")
    return range(config.getoption("seeds")) if only is None else [only]


@pytest.fixture
def seeds(request):
    return _seeds(request.config)


def _oracle_accepts(cases):
    for case in cases:
        with case.saved_on_failure():
            assert case.expected, "the model has no output"


def _matches_oracle(cases):
    for case in cases:
        assert_case(case)


_CHECKS = {"oracle": _matches_oracle}


def _test(collector, generator: Generator, name, check):
    def run():
        check([generator.case(seed) for seed in _seeds(collector.config)])

    return pytest.Function.from_parent(collector, name=f"{generator.name}[{name}]", callobj=run)


def pytest_pycollect_makeitem(collector, obj):
    if not isinstance(obj, Generators):
        return None
    checks = {"oracle": _oracle_accepts} if collector.config.getoption("oracle_only") else _CHECKS
    return [_test(collector, member, *check) for member in obj.members for check in checks.items()]
