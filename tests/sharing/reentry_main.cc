// A timer interrupt enters the interpreter that the main loop keeps running.
#include <string.h>

#include "board.h"
#include "midge/midge.hpp"
#include "timer.h"

namespace {

constexpr const midge::Operator* kOperators[] = {midge::op::Conv2DInt8};
alignas(16) uint8_t model[8192], arena[16384], expected[4096];
uint32_t model_size;
midge::Interpreter interpreter;
volatile uint32_t refused, wrong;

midge::Status SetUpOnce() {
  return interpreter.SetupOnce(model, model_size, kOperators, arena, sizeof arena, {0, 0, 0, true});
}

bool OutputIsRight() {
  return memcmp(interpreter.output(0).data, expected, interpreter.output(0).bytes) == 0;
}

}  // namespace

// An invoke that got in would run on the half-written tensors of the one that it interrupted.
extern "C" void SysTick_Handler() {
  const midge::Status status = interpreter.Invoke();
  if (status.code == MIDGE_BUSY) refused = refused + 1;
  if (!SetUpOnce().ok() || (status.code != MIDGE_BUSY && !(status.ok() && OutputIsRight()))) {
    wrong = wrong + 1;
  }
  // So that the main loop gets its turn, as an invoke outlasts the timer's period.
  if (status.ok()) board::StopTimer();
}

int main() {
  const board::File file = board::File::ForReading("model.bin");
  if (!file.Read(&model_size, sizeof model_size) || !file.Read(model, model_size)) return 1;
  if (!SetUpOnce().ok()) return 2;
  const midge::TensorView input = interpreter.input(0);
  for (size_t i = 0; i < input.bytes; ++i) input.as<int8_t>()[i] = static_cast<int8_t>(i * 37);
  if (!interpreter.Invoke().ok()) return 3;
  memcpy(expected, interpreter.output(0).data, interpreter.output(0).bytes);

  while (refused < 200) {
    board::StartTimer(1000);
    const bool ok = interpreter.Invoke().ok();
    board::StopTimer();
    if (!ok || !OutputIsRight()) return 4;
  }
  return wrong == 0 ? 0 : 5;
}
