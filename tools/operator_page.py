"""Writes docs/operators.md from the operator list, and from what each form links on a core."""

import re
import subprocess
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from support.paths import BUILD, ROOT

PAGE = ROOT / "docs" / "operators.md"


class Family(NamedTuple):
    """Tuned kernels: their namespace, a preset that builds them, and the cores that run them."""

    namespace: str
    preset: str
    title: str
    cores: str


FAMILIES = [
    Family("dsp", "cortex-m4", "DSP", "Cortex-M4, M7, M33 and M55"),
    Family("helium", "cortex-m55", "Helium", "Cortex-M55"),
    Family("scalar", "cortex-m0plus", "Scalar", "Cortex-M0+ and RV32"),
]

INTRODUCTION = """\
# Operators

`make docs` writes this page from `include/midge/ops/list.def`.

A resolver names a whole operator (`midge::op::Conv2D`) or, to link less code, one form of it
(`midge::op::Conv2DInt8`). In C these are `midge_op_Conv2D` and `midge_op_Conv2DInt8`.
`midge check MODEL` prints the forms that a model needs.

- **Version** is the newest that Midge takes; it takes all older ones too.
- **Types** are those of the tensors that choose the form. "Plain" stands for bool, float16,
  float32, and signed and unsigned integers of 8 to 64 bits.
- **Tuned** marks the forms that link a kernel for an instruction set: {families}.
  Whether a layer uses it can depend on its shapes and types; `midge bench` names the kernel. All
  else runs on the portable kernels.
"""


class Form(NamedTuple):
    kind: str
    operator: str
    version: str
    whole: str
    name: str
    first_tensor: str
    first_types: str
    second_tensor: str
    second_types: str


def _output(*command: str | Path) -> str:
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def _references(library: Path) -> dict[str, set[str]]:
    """The graph that the linker walks: from a symbol to its section, and on to what that names."""
    edges: dict[str, set[str]] = defaultdict(set)
    for number, member in enumerate(
        _output("arm-none-eabi-objdump", "-tr", library).split("file format")
    ):
        local: dict[str, str] = {}
        for flag, section, name in re.findall(r"^\w{8} (.).{6} (\.\S+)\t\w+ (\S+)$", member, re.M):
            if flag == "l":
                local[name] = f"{number}{section}"
            else:
                edges[name].add(f"{number}{section}")
        for section, records in re.findall(r"RECORDS FOR \[(.*)\]:\n((?:.+\n)*)", member):
            for name in re.findall(r"^\w{8} R_\w+ +([^\s+-]+)", records, re.M):
                edges[f"{number}{section}"].add(local.get(name, name))
    return edges


def _tuned_forms(family: Family, forms: list[Form]) -> set[str]:
    _output("cmake", "--preset", family.preset)
    _output("cmake", "--build", "--preset", family.preset)
    edges = _references(BUILD / family.preset / "libmidge.a")
    kernel = re.compile(rf"_ZN5midge\d+{family.namespace}\w+NS_4CallE")

    def links_a_kernel(symbol: str) -> bool:
        seen, frontier = set(), {symbol}
        while frontier:
            seen |= frontier
            frontier = {target for source in frontier for target in edges[source]} - seen
        return any(map(kernel.fullmatch, seen))

    return {form.name for form in forms if links_a_kernel(f"midge_op_{form.name}")}


def _types(form: Form) -> str:
    keys = {form.first_tensor: form.first_types}
    keys.setdefault(form.second_tensor, form.second_types)
    return (
        "; ".join(f"{tensor}: {types}" for tensor, types in keys.items() if types != "any") or "any"
    )


def _table(forms: list[Form], tuned: dict[str, set[str]]) -> list[str]:
    lines = ["| Operator | Version | Whole | Form | Types | Tuned |", "|---|---|---|---|---|---|"]
    forms = sorted(forms, key=lambda form: form.operator.lower())
    for _, group in groupby(forms, lambda form: form.whole):
        for index, form in enumerate(group):
            head = [form.operator, form.version, f"`{form.whole}`"] if index == 0 else [""] * 3
            titles = ", ".join(title for title, names in tuned.items() if form.name in names)
            lines.append("| " + " | ".join([*head, f"`{form.name}`", _types(form), titles]) + " |")
    return lines


def render() -> str:
    listing = _output(BUILD / "sanitize" / "list_operators")
    forms = [Form(*line.split("\t")) for line in listing.splitlines()]
    tuned = {family.title: _tuned_forms(family, forms) for family in FAMILIES}
    families = "; ".join(f"{family.title} on {family.cores}" for family in FAMILIES)
    lines = [INTRODUCTION.format(families=families)]
    for kind, title in (("builtin", "Built-in operators"), ("custom", "Custom operators")):
        lines += [f"## {title}", "", *_table([f for f in forms if f.kind == kind], tuned), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
