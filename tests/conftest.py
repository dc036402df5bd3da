"""Turns each `@case` generator into tests, and lets the command line choose the seeds."""

import functools
import zlib

import pytest

pytest.register_assert_rewrite("support", "twin")

from support.cases import Generators  # noqa: E402
from support.emulator import Job, run_jobs  # noqa: E402
from support.matching import assert_matches  # noqa: E402
from support.midge import assert_case  # noqa: E402
from support.shell import Shell  # noqa: E402
from twin.twin import TARGETS, assert_twins_agree  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=6, help="how many cases each generator makes")
    parser.addoption("--seed", type=int, help="make only the case with this seed")
    parser.addoption(
        "--oracle-only", action="store_true", help="check the generators alone, without Midge"
    )


def _seeds(config):
    only = config.getoption("seed")
    return tuple(range(config.getoption("seeds"))) if only is None else (only,)


@pytest.fixture
def seeds(request):
    return _seeds(request.config)


@pytest.fixture
def midge(tmp_path):
    folder = tmp_path / "work, 'with' odd name"
    folder.mkdir()
    return Shell(folder)


# A generator's tests run one after another, so they can share the oracle's answers.
@functools.lru_cache(maxsize=1)
def _cases(generator, seeds):
    return [generator.case(seed) for seed in seeds]


def _oracle_accepts(cases):
    for case in cases:
        with case.saved_on_failure():
            assert case.expected, "the model has no output"


def _matches_oracle(cases):
    for case in cases:
        assert_case(case)


# Between them, these goals run every pass and choose every kind of packing.
def _compiles_to_the_same(cases):
    for goal, some in ("ram", cases[0::2]), ("speed", cases[1::2]):
        jobs = [Job(case.model, case.inputs) for case in some]
        results = run_jobs(jobs, kernels_of="cortex-m4", fill=0xFF, compile_for=goal)
        for case, result in zip(some, results, strict=True):
            with case.saved_on_failure():
                assert not result.error, result.error
                assert_matches(result.outputs, case.expected, case.tolerance)


_CHECKS = {
    "oracle-interpret": _matches_oracle,
    "oracle-compile": _compiles_to_the_same,
    **{f"twin-{name}": functools.partial(assert_twins_agree, target=name) for name in TARGETS},
}


# The quick tests leave out a family on the boards that have no kernels of their own for it. Where
# the other boards do, they take turns.
_PORTABLE_ON_M4 = {"test_control", "test_decode", "test_detection", "test_signal"}
_PORTABLE_ON_OTHER_BOARDS = _PORTABLE_ON_M4 | {"test_layout", "test_recurrent", "test_unary"}
_OTHER_BOARDS = ["twin-cortex-m0plus", "twin-cortex-m55", "twin-rv32imc"]


def _is_quick(family, generator, check):
    if check not in _OTHER_BOARDS:
        return check != "twin-cortex-m4" or family not in _PORTABLE_ON_M4
    if family == "test_helium":
        return check == "twin-cortex-m55"
    turn = zlib.crc32(generator.name.encode()) % len(_OTHER_BOARDS)
    return family not in _PORTABLE_ON_OTHER_BOARDS and check == _OTHER_BOARDS[turn]


def _test(collector, generator, name, check):
    def run():
        check(_cases(generator, _seeds(collector.config)))

    test = pytest.Function.from_parent(collector, name=f"{generator.name}[{name}]", callobj=run)
    if not _is_quick(collector.path.stem, generator, name):
        test.add_marker(pytest.mark.slow)
    return test


def pytest_pycollect_makeitem(collector, obj):
    if not isinstance(obj, Generators):
        return None
    checks = {"oracle": _oracle_accepts} if collector.config.getoption("oracle_only") else _CHECKS
    return [_test(collector, member, *check) for member in obj.members for check in checks.items()]
