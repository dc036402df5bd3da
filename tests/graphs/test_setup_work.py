"""Set-up work grows about linearly with the model. The counts are exact, so never flaky."""

import pytest

from support import Model
from support.midge import bench


def chain(m, x, count):
    for _ in range(count):
        x = m.op("ADD", [x, x], m.like(x))


def long_skips(m, x, count):
    """Half of the results are live at once, which is the planner's worst case."""
    kept = [m.op("ADD", [x, x], m.like(x)) for _ in range(count // 2)]
    for skipped in reversed(kept):
        x = m.op("ADD", [x, skipped], m.like(x))


def cycles_per_operator(grow, count):
    m = Model()
    grow(m, m.input([4]), count)
    for tensor in m.raw.tensors:
        tensor.name = None
    return bench(m, "--target", "cortex-m4")["init_cycles"] / count


@pytest.mark.parametrize("grow", [chain, long_skips])
@pytest.mark.parametrize("count", [2000, pytest.param(20_000, marks=pytest.mark.slow)])
def test_work_per_operator_stays_level(grow, count):
    small, large = cycles_per_operator(grow, 200), cycles_per_operator(grow, count)
    print(f"modelled cycles per operator: {small:.0f} at 200 and {large:.0f} at {count}")
    assert large < 2 * small
