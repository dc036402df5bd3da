"""Regenerates host/compiler/kernel_stacks.def, which gives a compiled model its NAME_STACK_BYTES.

Run it after changing a kernel or the step loop: `python tools/kernel_stacks.py build/midge`.
"""

import fnmatch
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "host" / "compiler" / "kernel_stacks.def"
LEVELS = ("-O2", "-Os")

ARM = "arm-none-eabi-gcc --specs=nano.specs -mthumb"
FPU = f"{ARM} -mfloat-abi=hard"
# A column for each family of kernels: the folders that it draws on, and its cores.
FAMILIES = {
    "dsp": (
        ["dsp"],
        {
            "cortex-m4": f"{FPU} -mcpu=cortex-m4 -mfpu=fpv4-sp-d16",
            "cortex-m7": f"{FPU} -mcpu=cortex-m7 -mfpu=fpv5-sp-d16",
            "cortex-m33": f"{FPU} -mcpu=cortex-m33 -mfpu=fpv5-sp-d16",
        },
    ),
    "helium": (["dsp", "helium"], {"cortex-m55": f"{FPU} -mcpu=cortex-m55"}),
    "thumb1": (["scalar"], {"cortex-m0plus": f"{ARM} -mcpu=cortex-m0plus -mfloat-abi=soft"}),
    "rv32": (
        ["scalar"],
        {"rv32imc": "riscv64-unknown-elf-gcc --specs=picolibc.specs -march=rv32imc -mabi=ilp32"},
    ),
}
FLAGS = "-std=c++17 -DNDEBUG -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections"
# The calls that each of the header's two figures covers.
CALLS = {
    "plain": ["probe_init*", "probe_invoke", "probe_reset"],
    "monitored": ["probe_invoke*", "probe_cancel", "probe_attach"],
}
KERNEL = "*(midge::Call&)"
DEEPER_THAN_ANY_CALL = 10_000


def compile_all(compiler: list[str], sources: list[Path], out: Path) -> list[Path]:
    out.mkdir(parents=True, exist_ok=True)

    def compile_one(source: Path) -> Path:
        target = out / f"{source.parent.name}-{source.name}.o"
        includes = ["-I", str(ROOT / "src"), "-I", str(ROOT / "include")]
        subprocess.run([*compiler, *includes, "-c", source, "-o", target], check=True)
        return target

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, sources))


def link(compiler: list[str], objects: list[Path], out: Path, *options: str) -> Path:
    script = out / "flat.ld"
    script.write_text(
        "SECTIONS { .text 0x10000000 : { *(.text*) } .rodata : { *(.rodata* .srodata*) } }"
    )
    elf = out / "all.elf"
    command = [*compiler, *options, "-nostartfiles", "-Wl,--entry=0,--no-warn-rwx-segments"]
    subprocess.run([*command, *objects, "-T", script, "-lm", "-o", elf], check=True)
    return elf


def bounds(midge: Path, elf: Path, *options: str) -> dict[str, int]:
    command = [str(midge), "stack", str(elf), "--json", *options]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {root["function"]: root["bytes"] for root in report["roots"]}


def kernel_stacks(
    midge: Path, compiler: list[str], folders: list[str], out: Path
) -> dict[str, int]:
    places = [ROOT / "src" / "kernels" / folder for folder in ["portable", *folders]]
    sources = [path for place in places for path in sorted(place.glob("*.cc"))]
    elf = link(compiler, compile_all(compiler, sources, out), out, "-Wl,--no-gc-sections")
    found = bounds(midge, elf, "--root", KERNEL)
    return {
        name: found[f"midge::{name}"]
        for place in places
        for header in place.glob("*.h")
        for kernel in re.findall(r"^Outcome (\w+)\(Call& \w+\);", header.read_text(), re.MULTILINE)
        if f"midge::{(name := f'{place.name}::{kernel}')}" in found
    }


def loop_stacks(midge: Path, compiler: list[str], core: str, out: Path) -> dict[str, int]:
    """For each kind of call: what lies above a kernel, and the most that it needs with none."""
    model = ROOT / "examples" / "tflm" / "sine.tflite"
    command = [midge, "compile", model, "--target", core, "--name", "probe", "-o", out / "probe"]
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    header, stacks = out / "probe" / "probe.h", {}
    objects = compile_all(compiler, sorted((out / "probe").rglob("*.cc")), out)
    for kind, calls in CALLS.items():
        # Without the calls that attach a monitor, the linker drops the loop that serves them.
        kept = [f"-Wl,--undefined={name}" for name in exported(header, CALLS["plain"] + calls)]
        elf = link(compiler, objects, out, "-Wl,--gc-sections", *kept)
        for suffix, kernel_bytes in (("above", DEEPER_THAN_ANY_CALL), ("alone", 0)):
            found = bounds(midge, elf, "--root", "probe_*", "--assume", f"{KERNEL}={kernel_bytes}")
            stacks[f"{kind} {suffix}"] = max(found.values()) - kernel_bytes
    return stacks


def exported(header: Path, patterns: list[str]) -> list[str]:
    names = re.findall(r"\b(probe_\w+)\(", header.read_text())
    return [name for pattern in patterns for name in fnmatch.filter(names, pattern)]


def measure(midge: Path, family: str, core: str, level: str) -> dict[str, int]:
    folders, cores = FAMILIES[family]
    compiler = [*cores[core].split(), *FLAGS.split(), level]
    with tempfile.TemporaryDirectory() as folder:
        stacks = loop_stacks(midge, compiler, core, Path(folder, "loops"))
        return stacks | kernel_stacks(midge, compiler, folders, Path(folder, "kernels"))


def main() -> None:
    rows: defaultdict[str, list[int]] = defaultdict(lambda: [0] * len(FAMILIES))
    for column, (family, (_, cores)) in enumerate(FAMILIES.items()):
        for core, level in itertools.product(cores, LEVELS):
            print(core, level, file=sys.stderr)
            for name, need in measure(Path(sys.argv[1]), family, core, level).items():
                rows[name][column] = max(rows[name][column], need)
    lines = [f'{{"{name}", {{{", ".join(map(str, rows[name]))}}}}},\n' for name in sorted(rows)]
    heading = f"// Generated by tools/kernel_stacks.py. The columns are {', '.join(FAMILIES)}.\n"
    TABLE.write_text(heading + "".join(lines))


if __name__ == "__main__":
    main()
