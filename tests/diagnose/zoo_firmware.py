"""Builds the firmware in zoo/, runs it, and splits what it prints."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support import Model
from support.builds import build_in_preset
from support.emulator import Firmware, build_program, run_program
from support.paths import BUILD, MIDGE, ROOT

SOURCES = Path(__file__).parent / "zoo"
CULPRIT, KEEPER = 2, 5


def zoo_model(size=16):
    m = Model()
    x = m.input([size])
    for node in range(7):
        y = m.tensor([size], name=f"result_{node}")
        if node == CULPRIT:
            x = m.custom("Culprit", [x], y)
        elif node == KEEPER:
            x = m.custom("Keeper", [x, m.tensor([4], "int32", variable=True)], y)
        else:
            x = m.op("NEG", [x], y)
    return bytes(m)


def library_sources(*patterns):
    return [path for pattern in patterns for path in sorted(ROOT.glob(f"src/{pattern}.cc"))]


MONITORS = library_sources(
    *(f"diagnose/{stem}*" for stem in ("crash", "log", "itm", "bisect", "mpu"))
)


def model_source(model, folder):
    path = folder / "model_file.cc"
    path.write_text(
        "#include <stddef.h>\n#include <stdint.h>\n"
        f"alignas(16) extern const uint8_t model_file[] = {{{','.join(map(str, model))}}};\n"
        "extern const size_t model_file_size = sizeof model_file;\n"
    )
    return path


def compiled_sources(model_path, target, folder, name, *flags):
    """Adds a compiled model to the folder, and returns all the sources that are then in it."""
    command = [MIDGE, "compile", model_path, "--target", target, "--name", name, "-o", folder]
    subprocess.run([*command, *flags], check=True, capture_output=True)
    return [path for path in folder.rglob("*") if path.suffix in (".cc", ".h", ".def", ".inc")]


def _link_with_compat(sources, elf):
    libraries = build_in_preset("cortex-m4", "midge_tflm")
    boards = ROOT / "boards"
    subprocess.run(
        [
            *("arm-none-eabi-g++", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
            *("-std=c++17", "-Os", "-g1", "-fno-exceptions", "-fno-rtti", "--specs=nano.specs"),
            *(f"-I{ROOT / folder}" for folder in ("compat/include", "include", "boards", "tests")),
            *sources,
            *(boards / f"{name}.cc" for name in ("board", "cortex_m", "timer")),
            ROOT / "examples/tflm/board_port.cc",
            *(libraries / "libmidge_tflm.a", libraries / "libmidge.a"),
            *("-nostartfiles", "-Wl,--gc-sections", f"-L{boards}", "-Tmps2-an386.ld", "-o", elf),
        ],
        check=True,
    )
    return Firmware(elf, "cortex-m4", 0)


def _build(target, mode, model, elf, cflags):
    sources = [SOURCES / "main.cc", SOURCES / "faults.cc"]
    # The rig takes only sources under the repository.
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        if mode == "compiled":
            shutil.copy(SOURCES / "compiled.cc", folder)
            compiled_sources(model, target, folder, "plain")
            sources += compiled_sources(model, target, folder, "guarded", "--checked")
        else:
            sources += [SOURCES / f"{mode}.cc", model_source(zoo_model(), folder)]
            if mode == "compat":
                return _link_with_compat(sources, elf)
            sources += library_sources(
                "runtime/*", "ops/*", "ops/unary/float", "diagnose/checked/*"
            )
        return build_program([*sources, *MONITORS], target, elf, cflags, library=False)


@dataclass
class Zoo:
    """`printed` has, by exhibit, all that follows its name: its own lines, and its crash record."""

    target: str
    mode: str
    folder: Path
    printed: dict[str, str]

    @property
    def elf(self):
        return self.folder / "zoo.elf"

    @property
    def model(self):
        return self.folder / "zoo.tflite"

    def numbers(self, exhibit):
        pairs = re.findall(r"^(\w+) (\d+)$", self.printed[exhibit], re.M)
        return {name: int(value) for name, value in pairs}


def visit_zoo(target, mode, folder, cflags=""):
    zoo = Zoo(target, mode, folder, {})
    zoo.model.write_bytes(zoo_model())
    run = run_program(_build(target, mode, zoo.model, zoo.elf, cflags), folder, 120)
    assert run.returncode == 0, re.sub(r"MGCR .*\n", "", run.stdout)[-3000:] + run.stderr
    (folder / "serial.log").write_text(run.stdout)
    for part in run.stdout.split("exhibit ")[1:]:
        name, _, text = part.partition("\n")
        zoo.printed[name] = zoo.printed.get(name, "") + text
    return zoo
