"""Measures, and rewrites the tables of docs/performance.md and the figures that the tests hold."""

import csv
import json
import platform
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support.emulator import TARGETS
from support.paths import MIDGE, ROOT
from tools.benchmark_models import benchmark_models
from tools.host_figures import time_side_by_side

PAGE = ROOT / "docs" / "performance.md"
HELD_FIGURES = ROOT / "tests" / "performance" / "figures.json"
SHARED = ROOT.parent / "shared"
BASELINE = SHARED / "baseline" / "tflm.csv"

HELD_KEYS = (
    "invoke_cycles",
    "invoke_instructions",
    "init_cycles",
    "arena_bytes",
    "stack_bytes",
    "code_bytes",
    "model_bytes",
)
COLUMNS = {
    "invoke_cycles": "Invoke cycles",
    "init_cycles": "Set-up cycles",
    "arena_bytes": "Arena",
    "stack_bytes": "Stack",
    "code_bytes": "Code",
}
MLPERF_TINY = ("kws", "vww", "resnet", "ad01")
COMPILED = ("--mode", "compile")
HELD_COMPILED = "separable"

Figures = dict[str, int]


def compiler_version(target: str) -> str:
    compiler = "riscv64-unknown-elf-gcc" if target == "rv32imc" else "arm-none-eabi-gcc"
    return subprocess.check_output([compiler, "-dumpversion"], text=True).strip()


def bench(model: Path, target: str, *options: str) -> Figures:
    command: list[str | Path] = [MIDGE, "bench", model, "--target", target, "--json", *options]
    report = json.loads(subprocess.check_output(command))
    figures = {key: report[key] for key in HELD_KEYS if report[key] is not None}
    return {**figures, **(report["slices"] or {})}


def _bench_case(name: str, target: str, *options: str) -> Figures:
    (model,) = SHARED.glob(f"corpus/*/{name}/model.tflite")
    inputs = [f"--input={path}" for path in sorted(model.parent.glob("input_*.npy"))]
    return bench(model, target, *inputs, *options)


def _baseline() -> dict[tuple[str, str], dict[str, str]]:
    rows = csv.DictReader(BASELINE.read_text().splitlines())
    return {(row["core"], row["model"]): row for row in rows}


def _means(speed_ups: dict[str, list[float]]) -> str:
    means = ", ".join(
        f"{statistics.geometric_mean(each):.2f} on {core}" for core, each in speed_ups.items()
    )
    names = ", ".join(f"`{name}`" for name in MLPERF_TINY)
    return f"The geometric mean of the speed-up over {names} is {means}.\n"


def measure_own_models(target: str) -> dict[str, Figures]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        figures = {}
        for name, model in benchmark_models().items():
            path.write_bytes(model)
            figures[name] = bench(path, target)
            if name == HELD_COMPILED:
                figures[f"{name} compiled"] = bench(path, target, *COMPILED)
        return figures


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", "---"] + ["--:"] * (len(heads) - 2)
    return "".join(f"| {' | '.join(row)} |\n" for row in [heads, rule, *rows])


def _own_table(targets: dict[str, Any]) -> str:
    keys = ["invoke_instructions", *COLUMNS]
    rows = [
        [target, f"`{name}`", *(f"{figures[key]:,}" if key in figures else "" for key in keys)]
        for target, held in targets.items()
        for name, figures in held["models"].items()
    ]
    return _table(["Core", "Model", "Invoke instructions", *COLUMNS.values()], rows)


def _baseline_table() -> str:
    rows = []
    speed_ups: dict[str, list[float]] = {}
    for (core, name), theirs in _baseline().items():
        ours = _bench_case(name, core)
        speed_up = int(theirs["invoke_cycles"]) / ours["invoke_cycles"]
        pairs = [f"{ours[key]:,} ({int(theirs[key]):,})" for key in COLUMNS]
        rows.append([core, f"`{name}`", f"{speed_up:.2f}", *pairs])
        if name in MLPERF_TINY:
            speed_ups.setdefault(core, []).append(speed_up)
    return f"{_table(['Core', 'Model', 'Speed-up', *COLUMNS.values()], rows)}\n{_means(speed_ups)}"


def _compiled_table() -> str:
    baseline = _baseline()
    keys = ("invoke_cycles", "arena_bytes", "stack_bytes", "code_bytes", "model_bytes")
    runs = [(core, name, "balanced") for core, name in baseline if name in MLPERF_TINY]
    runs += [("cortex-m4", name, goal) for name in ("vww", "resnet") for goal in ("ram", "speed")]
    rows = []
    speed_ups: dict[str, list[float]] = {}
    for core, name, goal in runs:
        ours = _bench_case(name, core, *COMPILED, "--optimize", goal)
        speed_up = int(baseline[core, name]["invoke_cycles"]) / ours["invoke_cycles"]
        label = f"`{name}`" if goal == "balanced" else f"`{name}`, for {goal}"
        rows.append([core, label, f"{speed_up:.2f}", *(f"{ours[key]:,}" for key in keys)])
        if goal == "balanced":
            speed_ups.setdefault(core, []).append(speed_up)
    heads = ["Core", "Model", "Speed-up", "Invoke cycles", "Arena", "Stack", "Code", "Weights"]
    return f"{_table(heads, rows)}\n{_means(speed_ups)}"


def _slices_table() -> str:
    rows = []
    for core in ("cortex-m4", "cortex-m55", "cortex-m0plus"):
        for name in ("kws", "vww", "resnet"):
            row = [core, f"`{name}`"]
            for mode in ((), COMPILED):
                ours = _bench_case(name, core, "--slice", "50000", *mode)
                row += [f"{ours['longest']:,}", f"{ours['total'] / ours['invoke_cycles'] - 1:.1%}"]
            rows.append(row)
    heads = ["Longest slice", "More in all", "Compiled: longest", "More in all"]
    return _table(["Core", "Model", *heads], rows)


def _riscv_table() -> str:
    def per_mac(name: str, *options: str) -> float:
        macs = int(_baseline()["cortex-m4", name]["macs"])
        return _bench_case(name, "rv32imc", *options)["invoke_instructions"] / macs

    figures = {f"`{name}`": (per_mac(name), per_mac(name, *COMPILED)) for name in MLPERF_TINY}
    interpreted, compiled = map(statistics.geometric_mean, zip(*figures.values(), strict=True))
    figures["geometric mean"] = interpreted, compiled
    rows = [["rv32imc", name, *(f"{n:.2f}" for n in pair)] for name, pair in figures.items()]
    return _table(["Core", "Model", "Interpreter", "Compiled"], rows)


def host_table() -> str:
    rows = []
    for name in MLPERF_TINY:
        case = SHARED / "corpus" / "real" / name
        times = time_side_by_side(case / "model.tflite", case / "input_0.npy")
        cells = [f"{nanoseconds / 1000:,.1f}" for nanoseconds in times]
        rows.append(["host", f"`{name}`", *cells, f"{times[1] / times[0]:.1f}"])
    heads = ["Core", "Model", "Midge", "`tflite-micro`", "`ai-edge-litert`", "Speed-up"]
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{_table(heads, rows)}\nProcessor: {processor[1] if processor else platform.machine()}.\n"
    )


def replace_block(page: str, name: str, text: str) -> str:
    opening = f"<!-- {name} -->"
    start = page.index(opening) + len(opening)
    return f"{page[:start]}\n\n{text}\n{page[page.index('<!-- end -->', start) :]}"


def main() -> None:
    targets = {
        target: {"compiler": compiler_version(target), "models": measure_own_models(target)}
        for target in TARGETS
    }
    page = replace_block(PAGE.read_text(), "own models", _own_table(targets))
    if BASELINE.exists():
        page = replace_block(page, "against TFLM", _baseline_table())
        page = replace_block(page, "compiled", _compiled_table())
        page = replace_block(page, "slices", _slices_table())
        page = replace_block(page, "rv32imc", _riscv_table())
        page = replace_block(page, "host", host_table())
    else:
        print(f"There is no {BASELINE}, so the comparison with TFLM stays as it is.")
    HELD_FIGURES.write_text(json.dumps({"format_version": 1, "targets": targets}, indent=2) + "\n")
    PAGE.write_text(page)


if __name__ == "__main__":
    main()
