"""MicroInterpreter code on a model from `midge compile --tflm-api`."""

import subprocess

import pytest

from compat.test_cases import running_sum
from support.builds import build_sanitized
from support.paths import BUILD, MIDGE, ROOT

APPLICATION = r"""
#include <stdio.h>
#include "sum_model_data.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

int main() {
  static uint8_t arena[1024];
  tflite::MicroMutableOpResolver<1> resolver;
  resolver.AddAdd();
  const tflite::Model* model = tflite::GetModel(g_sum_model_data);
  if (tflite::MicroInterpreter(model, resolver, arena, 32).AllocateTensors() == kTfLiteOk) return 1;
  tflite::MicroInterpreter interpreter(model, resolver, arena + 1, sizeof arena - 1);
  if (model->version() != TFLITE_SCHEMA_VERSION || interpreter.inputs_size() != 1) return 2;
  TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());
  for (int step = 1; step <= 4; ++step) {
    if (step == 4) interpreter.Reset();
    interpreter.input(0)->data.f[1] = step;
    TF_LITE_ENSURE_STATUS(interpreter.Invoke());
    printf("%g ", interpreter.output(0)->data.f[1]);
  }
}
"""


IN_REGIONS = r"""
#include <stdio.h>
#include "sum_model_data.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

int main() {
  alignas(16) static uint8_t arena[1024], fast[SUM_REGION_0_BYTES];
  const midge_span good = {fast, sizeof fast}, small = {fast, 1}, inside = {arena + 960, 64};
  tflite::MicroMutableOpResolver<1> resolver;
  tflite::MicroInterpreter interpreter(tflite::GetModel(g_sum_model_data), resolver, arena, 1024);
  if (interpreter.AllocateTensors() == kTfLiteOk) return 1;
  if (interpreter.SetRegions(&inside, 1) == kTfLiteOk) return 2;
  TF_LITE_ENSURE_STATUS(interpreter.SetRegions(&small, 1));
  if (interpreter.AllocateTensors() == kTfLiteOk) return 3;
  TF_LITE_ENSURE_STATUS(interpreter.SetRegions(&good, 1));
  TF_LITE_ENSURE_STATUS(interpreter.AllocateTensors());
  const uint8_t* input = interpreter.input(0)->data.uint8;
  if (input < fast || input >= fast + sizeof fast) return 4;
  for (int step = 1; step <= 3; ++step) {
    interpreter.input(0)->data.f[1] = step;
    TF_LITE_ENSURE_STATUS(interpreter.Invoke());
    printf("%g ", interpreter.output(0)->data.f[1]);
  }
}
"""


def _run(application, tmp_path, *options):
    """Gives the result, and the program's symbols."""
    (tmp_path / "sum.tflite").write_bytes(bytes(running_sum()))
    (tmp_path / "main.cc").write_text(application)
    folder, program = tmp_path / "compiled", tmp_path / "program"
    compile_model = [MIDGE, "compile", tmp_path / "sum.tflite", "--target", "host", "--tflm-api"]
    subprocess.run([*compile_model, *options, "-o", folder], check=True)
    build_sanitized("tests/compat/tflm_runner")
    libraries = ["tests/compat/libmidge_host_tflm.a", "host/libmidge_host_runtime.a"]
    subprocess.run(
        [
            *("c++", "-std=c++17", "-fsanitize=address,undefined", "-DMIDGE_TFLM_COMPILED_ONLY"),
            *("-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I", ROOT / "compat/include"),
            *("-I", folder, tmp_path / "main.cc", *folder.rglob("*.cc"), "-o", program),
            *(BUILD / "sanitize" / library for library in libraries),
        ],
        check=True,
    )
    result = subprocess.run([program], capture_output=True, text=True, check=True)
    return result, subprocess.run(["nm", "-C", program], capture_output=True, text=True).stdout


def test_unchanged_code_runs_it_with_no_set_up_linked(tmp_path):
    result, symbols = _run(APPLICATION, tmp_path)
    assert result.stdout == "1 3 6 4 "
    assert "the arena has 32 bytes" in result.stderr
    assert "MicroInterpreter::Invoke" in symbols
    assert "midge::Setup" not in symbols
    assert "midge_op_Add" not in symbols


@pytest.mark.slow
def test_it_runs_in_regions(tmp_path):
    result, symbols = _run(IN_REGIONS, tmp_path, "--regions", "256")
    assert result.stdout == "1 3 6 "
    assert "compiled for 1 regions, but SetRegions() gave 0" in result.stderr
    assert "Region 0 is null, or overlaps the arena" in result.stderr
    assert "region 0 has 1 bytes" in result.stderr
    assert "midge::PlanRegions" not in symbols
