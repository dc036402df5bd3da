"""The device library builds cleanly, and gives the same bits, however a user builds it."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from tflite_micro import runtime

from support.emulator import TARGETS, Job, build_program, run_jobs, run_program
from support.matching import assert_matches
from support.oracles import run_tflm
from support.paths import ROOT
from tools.benchmark_models import benchmark_models

HERE = Path(__file__).parent
SLOW = pytest.mark.slow
STRICT = "-Wall -Wextra -Wconversion -Wshadow -Werror"


def succeed(*command):
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.fixture(scope="module")
def jobs():
    rng = np.random.default_rng(0)
    made = []
    for model in benchmark_models().values():
        shape = runtime.Interpreter.from_bytes(model).get_input_details(0)["shape"]
        made.append(Job(model, [rng.integers(-128, 128, (2, *shape), np.int8)]))
    return made


def assert_same_bits_as_tflm(jobs, target, cflags="", **options):
    results = run_jobs(jobs, target, fill=0xFF, cflags=cflags, **options)
    for job, result in zip(jobs, results, strict=True):
        assert result.error == ""
        assert_matches(result.outputs, run_tflm(job.model, job.inputs))
        assert len(np.unique(result.outputs[0])) > 1, "the model shows nothing"


@pytest.mark.parametrize("target", TARGETS)
def test_every_board(jobs, target):
    assert_same_bits_as_tflm(jobs, target)


@pytest.mark.parametrize(
    "cflags",
    [
        # ESP-IDF and some Arduino cores compile as the newest C++.
        "-O0 -ffixed-r9 -std=gnu++2b",
        # Thumb code keeps its frame pointer in r7.
        pytest.param("-O2 -fno-omit-frame-pointer -fno-builtin -mfloat-abi=soft", marks=SLOW),
        pytest.param("-DMIDGE_SMALL", marks=SLOW),
    ],
)
def test_cortex_m4_with_other_flags(jobs, cflags):
    assert_same_bits_as_tflm(jobs, "cortex-m4", f"{cflags} {STRICT}")


@SLOW
@pytest.mark.parametrize("target", ["cortex-m0plus", "rv32imc"])
@pytest.mark.parametrize("cflags", ["-O0", "-O2 -fno-omit-frame-pointer -fno-builtin"])
def test_cores_without_simd_with_other_flags(jobs, target, cflags):
    reserved = "-ffixed-r9" if target == "cortex-m0plus" else ""
    assert_same_bits_as_tflm(jobs, target, f"{cflags} {reserved} {STRICT}")


@pytest.mark.parametrize("compile_for", ["", pytest.param("balanced", marks=SLOW)])
def test_cortex_m4_that_traps_unaligned_access(jobs, compile_for, tmp_path):
    cflags = f"-mno-unaligned-access {STRICT}"
    firmware = build_program([HERE / "faults.cc"], "cortex-m4", tmp_path / "f.elf", cflags)
    assert run_program(firmware, tmp_path).stdout.startswith("processor fault"), "it does not trap"
    assert_same_bits_as_tflm(
        jobs, "cortex-m4", cflags, kernels_of="cortex-m0plus", compile_for=compile_for
    )


@SLOW
@pytest.mark.parametrize(
    "preset",
    ["cortex-m0plus", "cortex-m4", "rv32imc"],
)
def test_preset_builds_without_warnings(preset, tmp_path):
    succeed("cmake", "--preset", preset, "-B", tmp_path, "-DMIDGE_WARNINGS_AS_ERRORS=ON")
    succeed("cmake", "--build", tmp_path)
    assert (tmp_path / "libmidge.a").exists()


@SLOW
@pytest.mark.parametrize(("core", "abi"), [("cortex-m0plus", "soft"), ("cortex-m4", "hard")])
def test_clang_builds_without_warnings_or_a_cxx_library(core, abi, tmp_path):
    flags = f"--target=arm-none-eabi -mcpu={core} -mfloat-abi={abi} -nostdinc++"
    succeed(
        *("cmake", "--preset", core, "-B", tmp_path, "-DMIDGE_WARNINGS_AS_ERRORS=ON"),
        *(
            "-DCMAKE_CXX_COMPILER=clang++",
            f"-DCMAKE_CXX_FLAGS={flags} -isystem /usr/include/newlib",
        ),
    )
    assert "Clang" in next(tmp_path.glob("CMakeFiles/*/CMakeCXXCompiler.cmake")).read_text()[:400]
    succeed("cmake", "--build", tmp_path)


@pytest.fixture(scope="module")
def all_operators(tmp_path_factory):
    elf = tmp_path_factory.mktemp("firmware") / "all.elf"
    return build_program([HERE / "all_operators.cc"], "cortex-m4", elf)


@pytest.mark.parametrize(
    ("cflags", "limit"), [("", 140_000), pytest.param("-DMIDGE_SMALL", 120 * 1024, marks=SLOW)]
)
def test_all_operators_fit(cflags, limit, tmp_path):
    full = build_program([HERE / "all_operators.cc"], "cortex-m4", tmp_path / "all.elf", cflags)
    empty = build_program([HERE / "empty.cc"], "cortex-m4", tmp_path / "empty.elf")
    assert full.flash_bytes - empty.flash_bytes <= limit


def test_no_double_arithmetic_or_libm(all_operators):
    symbols = succeed("arm-none-eabi-nm", "--format=just-symbols", all_operators.elf).split()
    assert "midge_setup" in symbols
    heavy = re.compile(r"^__aeabi_(d(add|sub|mul|div)|u?l2f|u?ldivmod)|^__ieee754|^__errno")
    assert [name for name in symbols if heavy.search(name)] == []


def test_no_heap_exceptions_or_static_constructors(all_operators):
    symbols = succeed("arm-none-eabi-nm", "--format=just-symbols", all_operators.elf).split()
    assert "midge_setup" in symbols
    banned = re.compile(r"malloc|sbrk|^_Zn[wa]|^_Zd[la]|^__cxa|^_Unwind|^_ZT[IS]|^_GLOBAL__sub_I")
    assert [name for name in symbols if banned.search(name)] == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_board_reports_a_fault(target, tmp_path):
    run = run_program(build_program([HERE / "faults.cc"], target, tmp_path / "f.elf"), tmp_path)
    assert run.returncode == 70 and "processor fault at pc 0x" in run.stdout
    assert run.stdout.startswith("4000000010 was read") == (target != "cortex-m0plus")
