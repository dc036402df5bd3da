import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from cli.models import two_dense_layers
from support import run_tflm
from support.builder import Model
from support.emulator import build_program, run_program
from support.paths import BUILD, ROOT

APPLICATION = r"""
#include <string.h>
#include "board.h"
#include "dense.h"

alignas(16) static uint8_t arena[DENSE_ARENA_BYTES];
static dense_instance dense;

int main() {
  char text[200];
  const midge_status status = dense_init(&dense, arena, sizeof arena - 16);
  midge_describe(&dense, &status, text, sizeof text);
  board::Print(text);
  if (reinterpret_cast<uintptr_t>(dense_config(arena, 0).model) % 16 != 0) return 1;
  if (dense_init(&dense, arena, sizeof arena).code != MIDGE_OK) return 2;
  memset(dense_input(&dense, 0).data, 90, DENSE_INPUT_0_BYTES);
  if (dense_invoke(&dense).code != MIDGE_OK) return 3;
  const DENSE_OUTPUT_0_TYPE expected[DENSE_OUTPUT_0_ELEMENTS] = {EXPECTED};
  return memcmp(dense_output(&dense, 0).data, expected, sizeof expected) == 0 ? 0 : 4;
}
"""


def test_runs_on_the_board_in_its_arena_and_no_smaller(midge):
    model = two_dense_layers()
    expected = run_tflm(model, [np.full((1, 1, 64), 90, np.int8)])[0].ravel()
    path = midge.write("dense.tflite", model)
    arena = midge.json("plan", path, "--target", "cortex-m4")["arena_bytes"]
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        assert midge.json("embed", path, "--target", "cortex-m4", "-o", folder)["name"] == "dense"
        forms = re.findall(r"&midge_op_(\w+)", (folder / "dense.cc").read_text())
        main = APPLICATION.replace("EXPECTED", ", ".join(map(str, expected)))
        (folder / "main.cc").write_text(main)
        firmware = build_program(list(folder.iterdir()), "cortex-m4", folder / "dense.elf")
        run = run_program(firmware, folder)
    assert sorted(forms) == ["FullyConnectedInt8", "ReshapeAny"]
    assert run.returncode == 0, run.stdout
    assert re.findall(r"\d+", run.stdout) == [str(arena - 16), str(arena)]


def test_the_sources_are_clean_c_and_cpp_whatever_the_names(midge):
    model = Model()
    model.output(model.input([2], name="*/ #error ??/\n\\"))
    midge("embed", midge.write("9 lives!.tflite", model), "-o", ".")
    midge.write("use.c", b'#include "model_9_lives.h"\nchar arena[MODEL_9_LIVES_ARENA_BYTES];\n')
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT / 'include'}"]
    for command in (["cc", "-std=c99", "use.c"], ["c++", "-std=c++17", "model_9_lives.cc"]):
        subprocess.run([*command, *flags], cwd=midge.folder, check=True)


def test_is_for_the_interpreter_only(midge):
    assert "interpret" in midge("embed", "m", "-o", ".", "--mode", "compile", status=2).stderr


CUSTOM_APPLICATION = r"""
#include "midge/custom.hpp"
#include "sums.h"

// As large as an operator may be, with both kinds of memory.
struct RunningSum {
  static constexpr midge::OperatorId kId = midge::Named("Running sum*/");

  bool Prepare(midge::Preparation& node) {
    node.ReserveScratch(16);
    node.ReserveState(16);
    return node.RequireSameShape(0, 0);
  }
  void Invoke(midge::Input<float> x, midge::Output<float> y, midge::Scratch<float> /*unused*/,
              midge::State<float> sum) const {
    for (size_t i = 0; i < y.size(); ++i) y[i] = sum[i] += x[i];
  }

  float padding[16];
};

const midge_op* sums_custom_Running_sum() { return midge::OperatorOf<RunningSum>(); }

alignas(16) static uint8_t arena[SUMS_ARENA_BYTES + 16 + 2 * 16];
static sums_instance sums;

int main() {
  if (sums_init(&sums, arena, sizeof arena).code != MIDGE_OK) return 1;
  for (int step = 0; step < 2; ++step) {
    for (int i = 0; i < 4; ++i) static_cast<float*>(sums_input(&sums, 0).data)[i] = -1;
    if (sums_invoke(&sums).code != MIDGE_OK) return 2;
  }
  return static_cast<float*>(sums_output(&sums, 0).data)[3] == 3 ? 0 : 3;
}
"""


def test_the_application_supplies_a_custom_operator(midge):
    model = Model()
    values = model.input([4])
    values = model.op("NEG", [values], model.like(values))
    for _ in range(2):
        values = model.custom("Running sum*/", [values], model.like(values))
    model.output(values)
    path = midge.write("sums.tflite", model)
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        report = midge.json("embed", path, "--target", "cortex-m4", "-o", folder)
        assert report["user_functions"] == ["sums_custom_Running_sum"]
        assert f"SUMS_ARENA_BYTES {report['arena_bytes']}\n" in (folder / "sums.h").read_text()
        (folder / "main.cc").write_text(CUSTOM_APPLICATION)
        firmware = build_program(list(folder.iterdir()), "cortex-m4", folder / "sums.elf")
        assert run_program(firmware, folder).returncode == 0


def test_no_application_can_supply_a_flex_operator(midge):
    model = Model()
    values = model.input([4])
    model.output(model.custom("FlexErf", [values], model.like(values)))
    assert "FlexErf" in midge.refusal("embed", midge.write("m.tflite", model), "-o", "out")
