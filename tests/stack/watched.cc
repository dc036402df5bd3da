// Runs the file "model" under a stack watch with a timer. Its custom operator is the planted fault:
// it takes most of the stack. Then the same again, through the service and with other monitors.
#include "board.h"
#include "midge/crash.h"
#include "midge/custom.hpp"
#include "midge/log.h"
#include "midge/ops.h"
#include "midge/service.h"
#include "midge/stack.h"
#include "runtime/set_up_room.h"
#include "timer.h"

namespace {

constexpr size_t kStackBytes = 4096, kHoardBytes = 3000;

volatile uint32_t ticks;
midge_stack_depth steps[8], samples[32];
midge_stack_watch watch;
midge_interpreter interpreter;
alignas(16) uint8_t model[2048], arena[2048];

void AwaitTicks(uint32_t count) {
  for (const uint32_t start = ticks; ticks - start < count;) {
  }
}

struct Hog {
  static constexpr midge::OperatorId kId = midge::Named("Hog");

  void Invoke(midge::Input<float> x, midge::Output<float> y) const {
    volatile uint8_t hoard[kHoardBytes];
    hoard[0] = 1;
    AwaitTicks(4);
    y[0] = x[0] + hoard[0];
  }
};

void PrintLine(void* /*context*/, const char* line) { board::Print(line); }

void Report(const char* name, size_t number) {
  board::Print(name);
  board::Print(" ");
  board::PrintNumber(number);
  board::Print("\n");
}

// As an RTOS leaves a task's stack after it has used 100 of 256 bytes.
size_t UsedOfTask(uint8_t painted, uint32_t lowest_word, uint8_t fill = 0) {
  static uint32_t words[64];
  for (uint32_t& word : words) word = painted * 0x01010101U;
  if (lowest_word != 0) words[0] = lowest_word;
  words[64 - 25] = 7;
  const midge_stack stack = {words, sizeof words, fill};
  return midge_stack_used(&stack);
}

bool SetUp() {
  const board::File file = board::File::ForReading("model");
  static const midge_op* operators[2];
  operators[0] = midge::OperatorOf<Hog>();
  operators[1] = &midge_op_Neg;
  static midge_config config = {model, sizeof model, {operators, 2}, arena, sizeof arena, {}};
  return file.Read(model, sizeof model) && midge_setup(&interpreter, &config).code == MIDGE_OK;
}

uint32_t Clock() { return ticks; }

bool Serve() {
  static uint32_t log_words[MIDGE_LOG_WORDS(8)];
  static midge_log log;
  static midge_run_logger logger;
  midge_log_open(&log, log_words, sizeof log_words, Clock);
  midge_attach(&interpreter, midge_log_runs(&logger, &log));
  midge_attach(&interpreter, midge_crash_monitor(0));

  static midge_served_model served;
  static midge_service service;
  static midge_service_config config = {nullptr, &served, 1, 1, MIDGE_REFUSE_NEW, 1};
  static midge_request request;
  static float input, output;
  served.model = midge_model_of(&interpreter);
  config.port = midge_port_bare_metal(Clock);
  request.input = &input;
  request.output = &output;
  request.input_bytes = request.output_bytes = sizeof input;
  return midge_service_init(&service, &config).code == MIDGE_OK &&
         midge_service_run(&service, &request).code == MIDGE_OK;
}

}  // namespace

midge_crash_memory midge_crash;

extern "C" void SysTick_Handler() {
  midge_stack_sample(&watch);
  ticks = ticks + 1;
}

int main() {
  Report("freertos", UsedOfTask(0xA5, 0));
  Report("zephyr", UsedOfTask(0xAA, 0xF0F0F0F0));
  Report("own_fill", UsedOfTask(0xCC, 0, 0xCC));
  Report("unpainted", UsedOfTask(0xCC, 0));
  Report("overflowed", UsedOfTask(0xAA, 1));

  watch.stack = {board_stack_top - kStackBytes / 4, kStackBytes, 0};
  watch.steps = steps;
  watch.step_capacity = sizeof steps / sizeof *steps;
  watch.samples = samples;
  watch.sample_capacity = sizeof samples / sizeof *samples;
  midge_stack_paint(&watch.stack);
  if (!SetUp() || midge_attach(&interpreter, midge_stack_watch_start(&watch)).code != MIDGE_OK)
    return 1;
  Report("tight_before", midge_stack_is_tight(&watch.stack));

  board::StartTimer(100000);
  AwaitTicks(watch.sample_capacity + 3);
  if (midge_invoke(&interpreter).code != MIDGE_OK) return 2;
  AwaitTicks(2);
  board::StopTimer();
  Report("tight_after", midge_stack_is_tight(&watch.stack));
  midge_stack_print(&watch, PrintLine, nullptr);

  board::StartTimer(100000);
  if (!Serve()) return 3;
  Report("served", midge_stack_used(&watch.stack));
  return 0;
}
