"""Regenerates host/compiler/kernel_stacks.def, which gives a compiled model its NAME_STACK_BYTES.

Run it after changing a kernel or the step loop: `python tools/kernel_stacks.py build/midge`.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "host" / "compiler" / "kernel_stacks.def"
OBJECTS = ROOT / "build" / "kernel-stacks"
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


def kernels_in(folders: list[str]) -> list[str]:
    return [
        f"{folder}::{name}"
        for folder in folders
        for header in sorted((ROOT / "src" / "kernels" / folder).glob("*.h"))
        for name in re.findall(r"^Outcome (\w+)\(Call& \w+\);", header.read_text(), re.MULTILINE)
    ]


def link_kernels(compiler: list[str], folders: list[str], out: Path) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    newest = max(path.stat().st_mtime for path in ROOT.glob("src/kernels/**/*"))

    def compile_one(source: Path) -> Path:
        target = out / f"{source.parent.name}-{source.name}.o"
        if not target.exists() or target.stat().st_mtime < newest:
            includes = ["-I", ROOT / "src", "-I", ROOT / "include"]
            subprocess.run([*compiler, *includes, "-c", source, "-o", target], check=True)
        return target

    sources = [path for folder in folders for path in ROOT.glob(f"src/kernels/{folder}/*.cc")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_one, sorted(sources)))
    elf = out / "kernels.elf"
    options = ["-nostartfiles", "-Wl,--no-gc-sections,--entry=memcpy,-Ttext=0x10000000"]
    script = out / "flat.ld"
    script.write_text("SECTIONS { .text : { *(.text*) } .rodata : { *(.rodata* .srodata*) } }")
    subprocess.run([*compiler, *objects, *options, "-T", script, "-lm", "-o", elf], check=True)
    return elf
