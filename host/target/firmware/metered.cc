#include "metered.h"

#include "board.h"
#include "program.h"
#include "sample_input.h"

// From the assembly that host/run/device_bench.cc generates.
extern "C" {
extern const uint8_t bench_model[], bench_model_end[], bench_sample[], bench_sample_end[];
extern uint8_t bench_arena[], bench_arena_end[];
extern const uint32_t bench_arena_fill, bench_max_loop_turns;

// Their bodies differ, so that no compiler or linker merges them.
__attribute__((noinline)) void meter_begin() { asm volatile("" ::: "memory"); }
__attribute__((noinline)) void meter_end() { asm volatile("nop" ::: "memory"); }
}

namespace metered {

void Configure(midge_config& config) {
  config.model = bench_model;
  config.model_size = static_cast<size_t>(bench_model_end - bench_model);
  config.arena = bench_arena;
  config.arena_size = static_cast<size_t>(bench_arena_end - bench_arena);
  config.options.max_loop_turns = bench_max_loop_turns;
  for (volatile uint8_t* at = bench_arena; at < bench_arena_end; ++at) {
    *at = static_cast<uint8_t>(bench_arena_fill);
  }
}

void FillInputs() {
  const uint8_t* given = bench_sample;
  const bool none_given = bench_sample_end - given == 0;
  for (size_t index = 0;; ++index) {
    const midge_tensor input = program::Input(index);
    if (input.data == nullptr) return;
    if (none_given) {
      midge::FillWithSample(input);
      continue;
    }
    auto* bytes = static_cast<volatile uint8_t*>(input.data);
    for (size_t i = 0; i < input.bytes; ++i) bytes[i] = *given++;
  }
}

void Require(const midge_status& status) {
  if (status.code == MIDGE_OK) return;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&status);
  for (size_t i = 0; i < sizeof status; ++i) Report("status", bytes[i]);
  board::Exit(0);
}

void Report(const char* key, uint32_t number) {
  board::Print(key);
  board::Print(" ");
  board::PrintNumber(number);
  board::Print("\n");
}

}  // namespace metered
