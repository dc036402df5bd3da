"""`midge compile` as a firmware engineer uses it."""

import subprocess

import numpy as np
import pytest

from compat.test_cases import running_sum
from compiler.networks import Network
from support import Model, Quant, run_tflm

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def small_network(seed):
    net = Network(np.random.default_rng(seed), [1, 6, 6, 4])
    net.dense(net.conv(net.input, 4), 3)
    return net.model


def with_custom_operator():
    m = Model()
    x = m.input([3])
    x = m.custom('Scale"*/\n', [x], m.like(x), b"\x05")
    m.op("ADD", [x, x], m.like(x))
    return m


APPLICATION = r"""
#include <stdio.h>
#include <string.h>
#include "first.h"
#include "second.h"
#include "sum.h"
#include "mine.h"

int mine_custom_Scale(const midge_tensor* inputs, size_t input_count, const midge_tensor* outputs,
                      size_t output_count, const uint8_t* options, size_t options_size) {
  const float* x = inputs[0].data;
  if (input_count != 1 || output_count != 1 || options_size != 1 || x[0] < 0) return 7;
  for (int i = 0; i < inputs[0].dims[0]; ++i) ((float*)outputs[0].data)[i] = x[i] * options[0];
  return 0;
}

static void PrintNode(void* context, const midge_step* step) {
  (void)context;
  printf("%d ", (int)step->node);
}

static void PrintClasses(midge_tensor output) {
  for (size_t i = 0; i < output.bytes; ++i) printf("%d ", ((FIRST_OUTPUT_0_TYPE*)output.data)[i]);
  puts("");
}

_Alignas(16) static char shared[FIRST_SHARED_BYTES + SECOND_SHARED_BYTES];
_Alignas(16) static char state[SUM_STATE_BYTES];

int main(void) {
  static first_instance first;
  static second_instance second;
  static sum_instance sum;
  static mine_instance mine;
  const midge_observer observer = {NULL, PrintNode, NULL};
  const int shape[] = FIRST_INPUT_0_SHAPE;
  printf("%d %d %d\n", shape[1], FIRST_INPUT_0_RANK, first_invoke(&first).code == MIDGE_MISUSE);

  const midge_status small = first_init(&first, shared, FIRST_ARENA_BYTES - 1);
  printf("%d %d\n", small.code == MIDGE_ARENA_TOO_SMALL && small.needed == FIRST_ARENA_BYTES,
         first_init(&first, shared + 4, FIRST_ARENA_BYTES).code == MIDGE_MISUSE);

  if (first_init(&first, shared, sizeof shared).code ||
      second_init_shared(&second, shared, sizeof shared, NULL, 0).code ||
      sum_init_shared(&sum, shared, sizeof shared, state, sizeof state).code ||
      mine_init(&mine, shared, sizeof shared).code) {
    return 1;
  }
  for (int turn = 0; turn < 3; ++turn) {
    if (turn == 2) sum_reset(&sum);
    ((float*)sum_input(&sum, 0).data)[0] = 2;
    sum_invoke(&sum);
    printf("%g\n", ((float*)sum_output(&sum, 0).data)[0]);
    memset(shared, 0x55, sizeof shared);
  }

  memset(first_input(&first, 0).data, 9, FIRST_INPUT_0_BYTES);
  first_invoke_observed(&first, &observer);
  PrintClasses(first_output(&first, 0));
  memset(second_input(&second, 0).data, 9, SECOND_INPUT_0_BYTES);
  second_invoke(&second);
  PrintClasses(second_output(&second, 0));

  ((float*)mine_input(&mine, 0).data)[0] = 3;
  mine_invoke(&mine);
  printf("%g\n", ((float*)mine_output(&mine, 0).data)[0]);
  midge_run run = {0};
  const bool paused = mine_invoke_for(&mine, &run, 0).code == MIDGE_PAUSED;
  printf("paused %d, needs a reset %d\n", paused, mine_cancel(&mine, &run).detail);
  ((float*)mine_input(&mine, 0).data)[0] = -1;
  const midge_status failed = mine_invoke(&mine);
  printf("%d %d %d\n", failed.code == MIDGE_BAD_DATA, (int)failed.node, (int)failed.found);
  return 0;
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(application C CXX)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)
add_subdirectory(one)
add_subdirectory(two)
add_executable(application main.c)
target_link_libraries(application first second sum mine)
"""


def shell(folder, *command):
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_models_link_together_and_share_an_arena(midge):
    networks = {"first": small_network(1), "second": small_network(2)}
    for name, model, folder in (
        ("first", networks["first"], "one"),
        ("sum", running_sum(), "one"),
        ("second", networks["second"], "two"),
        ("mine", with_custom_operator(), "two"),
    ):
        midge("compile", midge.write(f"{name}.tflite", model), "-o", folder)
    midge.write("main.c", APPLICATION.encode())
    midge.write("CMakeLists.txt", PROJECT.encode())
    shell(midge.folder, "cmake", "-S", ".", "-B", "build", "-G", "Ninja")
    shell(midge.folder, "cmake", "--build", "build", "-j2")

    def classes(model):
        answer = run_tflm(model, [np.full([1, 1, 6, 6, 4], 9, np.int8)])[0]
        return "".join(f"{value} " for value in answer.ravel())

    assert shell(midge.folder, "build/application").splitlines() == [
        "6 4 1",
        "1 1",
        "2",
        "4",
        "2",
        "0 2 " + classes(networks["first"]),
        classes(networks["second"]),
        "30",
        "paused 1, needs a reset 1",
        "1 0 7",
    ]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_output_is_the_same_each_time_and_holds_only_what_is_needed(midge):
    model = midge.write("my model-2.tflite", small_network(1))
    for folder in "ab":
        assert midge.json("compile", model, "-o", folder, "--target", "cortex-m4")["name"] == (
            "my_model_2"
        )
    files = contents(midge.folder / "a")
    assert files == contents(midge.folder / "b")
    assert not [path for path in files if "softmax" in path.name or "planner" in path.name]


def test_a_name_from_the_model_stays_text(midge):
    m = Model()
    x = m.input([2], "int8", Quant(1.0), name="*/ #error injected \\\n#error more ??/")
    m.op("RESHAPE", [x, [1, 2]], m.like(x, [1, 2]))
    midge("compile", midge.write("3.tflite", m), "-o", "out")
    shell(midge.folder, "cc", "-std=c99", *WARNINGS, "-fsyntax-only", "-xc", "out/model_3.h")
    shell(midge.folder, "c++", "-std=c++17", *WARNINGS, "-fsyntax-only", "out/model_3.cc")


def test_a_file_of_the_users_is_replaced_only_when_forced(midge):
    compile_ = ["compile", midge.write("m.tflite", small_network(1)), "-o", "."]
    midge.write("m.h", b"// Mine.\n")
    assert "--force" in midge.refusal(*compile_)
    midge(*compile_, "--force")
    midge(*compile_)


def test_a_custom_operator_cannot_run_on_the_host(midge):
    arguments = midge.run_arguments(with_custom_operator(), np.zeros([3], np.float32))
    assert "Scale" in midge.refusal(*arguments, "--mode", "compile")


@pytest.mark.parametrize("name", ["FlexErf", "ethos-u", "midge:splice"])
def test_what_no_function_can_do_is_refused(midge, name):
    m = Model()
    m.custom(name, [m.input([2])], m.tensor([2]))
    assert name in midge.refusal("compile", midge.write("m.tflite", m), "-o", "out")


@pytest.mark.parametrize(
    "arguments",
    [
        ["plan", "m.tflite", "--optimize", "ram"],
        ["plan", "m.tflite", "--mode", "compile", "--ram-limit", "lots"],
        ["compile", "m.tflite", "-o", "out", "--name", "2fast"],
    ],
)
def test_wrong_usage(midge, arguments):
    midge(*arguments, status=2)
