"""The service and the lock take interpreted, compiled and TFLM models alike."""

import subprocess
from pathlib import Path

from compat.test_cases import running_sum
from service.programs import link
from support.paths import ROOT


def test_each_kind_is_served_swapped_and_locked(midge):
    model = bytes(running_sum())
    midge("compile", midge.write("sum.tflite", model), "--target", "host", "-o", "sum")
    sources = [Path(__file__).with_name("kinds_main.cc"), *midge.folder.rglob("*.cc")]
    program = link(midge.folder, "-Isum", f"-I{ROOT / 'compat' / 'include'}", *sources)
    printed = subprocess.check_output([program], input=model, timeout=60).decode().splitlines()
    # The cancelled run had reached the sum, so the service reset it.
    served, swapped, locked = "1 3 failed 4", "50 5", "6"
    assert [line.strip() for line in printed] == [served] * 3 + [swapped] * 3 + [locked] * 3
