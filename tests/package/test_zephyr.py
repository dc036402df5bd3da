"""What a Zephyr build asks of the sources. The project holds no kernel, so none is built."""

import pytest

from support.consumer import succeed
from support.paths import ROOT

# Zephyr makes int32_t an int, while arm-none-eabi-gcc's INT32_MAX stays a long.
INTEGER_TYPES = (
    *("-U__INT32_TYPE__", "-D__INT32_TYPE__=int"),
    *("-U__UINT32_TYPE__", "-D__UINT32_TYPE__=unsigned"),
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("core", "folders"),
    [
        ("-mcpu=cortex-m55 -mfloat-abi=hard", ["src", "compat/src"]),
        ("-mcpu=cortex-m4", ["src/kernels"]),
        ("-mcpu=cortex-m0plus", ["src/kernels"]),
    ],
    ids=["helium", "dsp", "scalar"],
)
def test_the_sources_compile_with_its_integer_types(core, folders):
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.cc")]
    assert sources
    succeed(
        *("arm-none-eabi-g++", "-std=c++17", "-fsyntax-only", "-Wall", "-Werror", "-mthumb"),
        *core.split(),
        *INTEGER_TYPES,
        *("-Iinclude", "-Isrc", "-Icompat/include", *sources),
        cwd=ROOT,
    )
