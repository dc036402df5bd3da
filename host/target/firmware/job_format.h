// How the host and run_main.cc talk. Both files last for one run of the emulator.
//
// The host writes kJobsFile: for each job a JobHeader, the model, and for each step its inputs.
// The firmware writes kResultsFile: for each job the midge_status of its set-up, for each step a
// midge_status and the outputs, and one zero byte. It exits at the first status that is not good.
// A checked job sends one more status after its steps, and a midge_damage after any that needs it.
#pragma once

#include <stdint.h>

namespace midge {

inline constexpr char kJobsFile[] = "jobs.bin";
inline constexpr char kResultsFile[] = "results.bin";

struct JobHeader {
  uint32_t model_bytes;
  uint32_t arena_bytes;
  uint32_t arena_fill;
  uint32_t max_loop_turns;
  uint32_t steps;
  uint32_t stack_limit;  // The most that an invoke may use; 0 to leave that unchecked.
  uint32_t shortfall;    // If not 0, a set-up with that many bytes fewer must fail first.
};

}  // namespace midge
