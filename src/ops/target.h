// What prepare knows about the core that will run the plan.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

namespace midge {

// What an ahead-of-time compilation favours.
enum class Goal : uint8_t { kBalanced, kSpeed, kRam, kFlash };

struct Target {
  // A Helium core keeps the DSP kernels wherever it has none of its own.
  [[nodiscard]] constexpr bool has_dsp() const { return isa == Isa::kDsp || isa == Isa::kHelium; }

  Isa isa = kNativeIsa;
  // The plan is compiled ahead of time. Its tables then lie in flash and cost no set-up, so prepare
  // may copy constant weights into one, in whatever order the kernel likes.
  bool compiled = false;
  Goal goal = Goal::kBalanced;
  // The compiler wrote the main graph, so its options may hold fields that the format lacks.
  bool rewritten = false;
};

}  // namespace midge
