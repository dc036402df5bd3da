"""`midge stack` on code that is not Midge's, held against the stack that it paints when it runs."""

import functools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.emulator import Firmware, run_program
from support.paths import ROOT

HERE = Path(__file__).parent
ARM = "arm-none-eabi-gcc --specs=nano.specs"
CORES = {
    "cortex-m0plus": (ARM, "-mthumb -mcpu=cortex-m0plus -mfloat-abi=soft", "mps2-an385"),
    "cortex-m4": (ARM, "-mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", "mps2-an386"),
    "cortex-m55": (ARM, "-mthumb -mcpu=cortex-m55 -mfloat-abi=hard", "mps3-an547"),
    "rv32imc": (
        "riscv64-unknown-elf-gcc --specs=picolibc.specs",
        "-march=rv32imc -mabi=ilp32",
        "virt",
    ),
}
BUILDS = [
    *[(core, flags) for core in CORES for flags in ("-O0", "-O2", "-Os")],
    *[(core, "clang -O2") for core in CORES],
    ("cortex-m4", "-O2 -mpure-code"),
    ("rv32imc", "-Os -msave-restore -mcmodel=medany"),
]
QUICK = {("cortex-m0plus", "-Os"), ("cortex-m4", "-O2"), ("cortex-m55", "-O0"), BUILDS[-1]}
EVERY_BUILD = [pytest.param(*b, marks=() if b in QUICK else pytest.mark.slow) for b in BUILDS]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def firmware(core="cortex-m4", flags="-O2"):
        folder = tmp_path_factory.mktemp("shapes")
        gcc, machine, board = (part.split() for part in CORES[core])
        compiler = [*gcc, *flags.split()]
        if flags.startswith("clang"):
            triple, headers = "arm-none-eabi", "/usr/include/newlib"
            if core == "rv32imc":
                triple, headers = "riscv32", "/usr/lib/picolibc/riscv64-unknown-elf/include"
            compiler = [*flags.split(), f"--target={triple}", "-fshort-enums", "-isystem", headers]
        run = functools.partial(subprocess.run, cwd=folder, check=True)
        run([*compiler, *machine, "-fstack-usage", "-c", HERE / "shapes.c", "-o", "shapes.o"])
        boards = ROOT / "boards"
        start_up = boards / ("riscv.cc" if core == "rv32imc" else "cortex_m.cc")
        sources = [HERE / "paint_shapes.cc", HERE / "shapes.S", boards / "board.cc", start_up]
        options = ["-Os", "-fno-exceptions", "-nostartfiles", "-I", boards, "-L", boards]
        linking = ["shapes.o", "-T", f"{board[0]}.ld", "-Wl,--no-gc-sections", "-lm", "-o", "f.elf"]
        run([*gcc, *machine, *options, *sources, *linking])
        return folder / "f.elf"

    return firmware


def bounds(report):
    return {root["function"]: root["bytes"] for root in report["roots"]}


def unbounded(midge, *arguments):
    report = json.loads(midge("stack", *arguments, "--json", status=1).stdout)
    assert report["stack_bytes"] is None and report["recommended_bytes"] is None
    return report


@pytest.mark.parametrize("core, flags", EVERY_BUILD)
def test_the_bound_is_what_the_deepest_path_paints(midge, build, core, flags):
    elf = build(core, flags)
    run = run_program(Firmware(elf, core, 0), elf.parent, 60)
    assert run.returncode == 0, run.stdout
    painted = {name: int(used) for name, used in map(str.split, run.stdout.splitlines())}
    hints = ["--calls", "with_hook=medium", "--recursion", "recursive=5"]
    report = midge.json("stack", elf, "--root", *painted, *hints)
    assert report["frames_cross_checked"] >= 10
    for name, bound in bounds(report).items():
        # A frame's lowest bytes may be padding, and the library has paths that this input misses.
        slack = {"bounded_library": 200, "bounded_aligned": 80, "recursive": 200}.get(name, 20)
        assert painted[name] <= bound <= painted[name] + slack, name
    assert len(bounds(report)) == len(painted) == 14


@pytest.mark.parametrize("core, flags", EVERY_BUILD)
def test_what_has_no_bound_gets_no_number(midge, build, core, flags):
    causes = {
        "recursive": "--recursion 'recursive=N'",
        "with_hook": "--calls 'with_hook=FUNCTION'",
        "with_alloca": "alloca",
        "with_array": "variable-length",
        "growing_loop": "each turn of a loop",
        "unbalanced": "still on the stack",
    }
    report = unbounded(midge, build(core, flags), "--root", *causes, "small")
    assert [name for name, bound in bounds(report).items() if bound is not None] == ["small"]
    for name, cause in causes.items():
        assert any(name in problem and cause in problem for problem in report["problems"]), name


@pytest.mark.parametrize(
    "core, level",
    [
        pytest.param(core, level, marks=() if level == "-O2" else pytest.mark.slow)
        for core in ("cortex-m0plus", "cortex-m4", "rv32imc")
        for level in ("-O0", "-O2", "-Os")
    ],
)
def test_a_program_on_the_c_librarys_start_up_code(midge, core, level):
    gcc, machine, _ = (part.split() for part in CORES[core])
    gcc += ["--specs=nosys.specs"] if core != "rv32imc" else []
    options = [level, "-w", "-Wl,--no-gc-sections", "-o", midge.folder / "f.elf"]
    subprocess.run([*gcc, *machine, HERE / "pointers.c", *options], check=True)
    whole = midge.json("stack", "f.elf")
    assert 70000 < whole["stack_bytes"] < 70100 and whole["allocations"] == []
    found = bounds(midge.json("stack", "f.elf", "--root", "deep_*"))
    assert len(found) == 7 and all(1000 <= need <= 1150 for need in found.values()), found
    found = bounds(unbounded(midge, "f.elf", "--root", "open_*"))
    assert list(found.values()) == [None] * 7, found


def test_text_shows_the_chain_or_why_there_is_none(midge, build):
    text = midge("stack", build(), "--root", "bounded_table").stdout
    assert text.index("bounded_table") < text.index("medium") < text.index("recommended")
    run = midge("stack", build(), "--root", "with_hook", status=1)
    assert "no bound" in run.stdout and "recommended" not in run.stdout
    assert "calls through a pointer" in run.stderr


def test_an_assumption_stands_for_a_whole_function(midge, build):
    report = midge.json("stack", build(), "--root", "with_array", "--assume", "with_array=300")
    assert report["stack_bytes"] == 300


def test_allocations_are_traced_to_invoke(midge, build):
    report = unbounded(midge, build(), "--root", "midge_invoke", "with_array")
    found = {(a["function"], a["chain"][-1], a["in_invoke"]) for a in report["allocations"]}
    assert found == {
        ("pvPortMalloc", "pvPortMalloc", True),
        ("alloca", "with_alloca", True),
        ("alloca", "with_array", False),
    }


@pytest.mark.parametrize(
    "core, flags, frame, context",
    [("cortex-m0plus", "-Os", 36, 36), ("cortex-m4", "-O2", 108, 100)],
)
def test_interrupts_and_context_switches_add_up(midge, build, core, flags, frame, context):
    elf = build(core, flags)
    own = bounds(midge.json("stack", elf, "--root", "small", "SysTick_Handler", "other_handler"))

    def added(*options):
        return midge.json("stack", elf, "--root", "small", *options)["stack_bytes"] - own["small"]

    tick, other = own["SysTick_Handler"] + frame, own["other_handler"] + frame
    assert added("--interrupt", "SysTick_Handler=1", "other_handler=1") == tick
    assert added("--interrupt", "SysTick_Handler=1", "other_handler=2") == tick + other
    assert added("--interrupt", "SysTick_Handler", "other_handler") == tick + other
    assert added("--rtos", "freertos") == frame + context
    assert added("--rtos", "zephyr") == frame
    assert added("--context-bytes", "48") == frame + 48

    whole = midge.json("stack", elf, "--calls", "with_hook=medium", "--recursion", "recursive=5")
    assert [handler["function"] for handler in whole["interrupts"]] == ["SysTick_Handler"]
    assert whole["stack_bytes"] == whole["roots"][0]["bytes"] + tick > 5000


def test_a_size_warns_past_80_percent_and_fails_past_all(midge, build):
    command = ["stack", build(), "--root", "medium"]
    report = midge.json(*command)
    need = report["stack_bytes"]
    assert midge(*command, "--size", report["recommended_bytes"]).stderr == ""
    assert midge(*command, "--size", need * 5 // 4).stderr == ""
    assert "80%" in midge(*command, "--size", need * 5 // 4 - 1).stderr
    assert "overflow" in midge(*command, "--size", need - 1, status=1).stderr


def test_a_larger_frame_in_a_usage_file_counts(midge, build):
    command = ["stack", build(), "--root", "medium"]
    assert midge.json(*command)["mismatches"] == []
    usage = midge.write("other.su", b"C:\\src\\a.c:3:5:int medium(int)\t999\tstatic\r\n")
    report = midge.json(*command, "--stack-usage", usage)
    assert report["stack_bytes"] == 999
    assert [entry["function"] for entry in report["mismatches"]] == ["medium"]
    assert "-fstack-usage" in midge.refusal(*command, "--stack-usage", midge.write("e.su", b""))


def test_the_wrong_file_is_named_as_such(midge, build):
    whole = build().read_bytes()
    subprocess.run(["arm-none-eabi-strip", build(), "-o", midge.folder / "bare.elf"], check=True)
    assert "before any strip" in midge.refusal("stack", "bare.elf")
    assert "another processor" in midge.refusal("stack", shutil.which("ls"))
    assert "not linked" in midge.refusal("stack", build().with_name("shapes.o"))
    assert "not an ELF" in midge.refusal("stack", midge.write("f.hex", b":00000001FF\n"))
    assert "cut short" in midge.refusal("stack", midge.write("cut.elf", whole[: len(whole) // 2]))
    assert "bounded_switch" in midge.refusal("stack", build(), "--root", "switch")
    assert "FUNCTION=N" in midge("stack", build(), "--recursion", "recursive", status=2).stderr
