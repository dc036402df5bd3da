"""MicroInterpreter code on a model from `midge compile --tflm-api`."""

import subprocess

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


def test_unchanged_code_runs_it_with_no_set_up_linked(tmp_path):
    (tmp_path / "sum.tflite").write_bytes(bytes(running_sum()))
    (tmp_path / "main.cc").write_text(APPLICATION)
    folder, program = tmp_path / "compiled", tmp_path / "program"
    compile_model = [MIDGE, "compile", tmp_path / "sum.tflite", "--target", "host", "--tflm-api"]
    subprocess.run([*compile_model, "-o", folder], check=True)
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
    assert result.stdout == "1 3 6 4 "
    assert "the arena has 32 bytes" in result.stderr
    symbols = subprocess.run(["nm", "-C", program], capture_output=True, text=True).stdout
    assert "MicroInterpreter::Invoke" in symbols
    assert "midge::Setup" not in symbols
    assert "midge_op_Add" not in symbols
