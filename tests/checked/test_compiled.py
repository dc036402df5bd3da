"""A folder from `midge compile --checked` builds alone, and names the node that does damage."""

import subprocess
import zlib

import pytest

from compat.test_cases import running_sum
from compiler.test_folder import WARNINGS, with_custom_operator
from support.builds import build_sanitized
from support.paths import BUILD, MIDGE, ROOT

TFLM_APPLICATION = r"""
#include "sum_model_data.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

int main() {
  static uint8_t arena[2048];
  tflite::MicroMutableOpResolver<1> resolver;
  for (const bool checked : {false, true}) {
    tflite::MicroInterpreter it(tflite::GetModel(g_sum_model_data), resolver, arena, sizeof arena);
    if (checked) it.EnableChecks();
    TF_LITE_ENSURE_STATUS(it.AllocateTensors());
    for (int step = 1; step <= 2; ++step) {
      it.input(0)->data.f[1] = 4;
      if (it.Invoke() != kTfLiteOk || it.output(0)->data.f[1] != 4 * step) return 2;
    }
    it.input(0)->data.f[2] = 1.1F;
    if ((it.Invoke() == kTfLiteOk) == checked) return 3;
  }
}
"""


def compile_checked(model, name, folder, *flags):
    (folder / f"{name}.tflite").write_bytes(bytes(model))
    command = [MIDGE, "compile", f"{name}.tflite", "--checked", "-o", "out", *flags]
    subprocess.run(command, cwd=folder, check=True)
    return sorted((folder / "out").rglob("*.cc"))


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_folder_stands_alone(tmp_path):
    model = with_custom_operator()
    model.inputs[0].raw.name = '"??/\\\n*/'
    sources = compile_checked(model, "mine", tmp_path)
    application = ROOT / "tests/checked/compiled_application.c"
    run("cc", "-std=c11", *WARNINGS, "-I", "out", "-c", application, "-o", "main.o", cwd=tmp_path)
    run("c++", "-std=c++17", *WARNINGS, "-trigraphs", "-c", *sources, cwd=tmp_path)
    run("c++", *tmp_path.glob("*.o"), "-o", "program", cwd=tmp_path)
    lines = run("./program", cwd=tmp_path).splitlines()

    assert lines[2].startswith(r'tensor 0 float32 3 name="\x22??/\x5c\x0a*/" address=0x')
    assert "node 1 ADD version=1 inputs=[1,1] outputs=[2] activation=NONE" in lines[6]
    trace = [line for line in lines if line.startswith("midge-trace/1 ")]
    assert f"begin model={zlib.crc32(bytes(model)):08x}" in trace[0]
    assert "end lines=3 status=0" in trace[-1]

    culprit = r'12 0 node 0 (custom "Scale\x22*/\x0a")'
    assert [line.split(". ")[0] for line in lines[-6:]] == [
        "0 -1 no damage",
        f"{culprit} wrote 24 bytes past its output (tensor 1)",
        f"{culprit} wrote 1 byte before its output (tensor 1)",
        f"{culprit} changed input 0 (tensor 0)",
        f"{culprit} left 4 bytes of its output (tensor 1) unwritten, the longest stretch from "
        "offset 8",
        "12 -1 the application wrote 1 byte past input 0 (tensor 0)",
    ]

    # The library needs no sanitizer of its own to poison for one that the test has.
    run(
        "cc",
        "-g",
        "-fsanitize=address",
        "-I",
        "out",
        "-c",
        application,
        "-o",
        "main.o",
        cwd=tmp_path,
    )
    run("c++", "-fsanitize=address", *tmp_path.glob("*.o"), "-o", "program", cwd=tmp_path)
    stopped = subprocess.run(["./program"], cwd=tmp_path, capture_output=True, text=True)
    line = application.read_text().split("if (fault == kPast)")[0].count("\n") + 1
    assert "use-after-poison" in stopped.stderr
    assert f"compiled_application.c:{line}" in stopped.stderr


@pytest.mark.slow
def test_behind_tflms_api(tmp_path):
    sources = compile_checked(running_sum(), "sum", tmp_path, "--tflm-api")
    (tmp_path / "main.cc").write_text(TFLM_APPLICATION)
    build_sanitized("tests/compat/tflm_runner")
    libraries = ["tests/compat/libmidge_host_tflm.a", "host/libmidge_host_runtime.a"]
    run(
        *("c++", "-std=c++17", "-fsanitize=address,undefined", "-include", "initializer_list"),
        *("-I", ROOT / "compat/include", "-I", "out", "main.cc", *sources, "-o", "program"),
        *(BUILD / "sanitize" / library for library in libraries),
        cwd=tmp_path,
    )
    result = subprocess.run(["./program"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "the application wrote 4 bytes past input 0" in result.stderr
