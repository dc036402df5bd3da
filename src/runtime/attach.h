// Set-up for a compiled model, whose plan is finished and lies in flash.
#pragma once

#include "runtime/invoke.h"

namespace midge {

struct Memory {
  void* start;
  size_t bytes;
};

// Readies the interpreter, and resets the state. With no `state`, that comes first in `arena`.
midge_status Attach(midge_interpreter& interpreter, const PlanHeader& plan, const void* weights,
                    Memory arena, const Memory* state = nullptr);

// The same, unless it has been done.
midge_status AttachOnce(midge_interpreter& interpreter, const PlanHeader& plan, const void* weights,
                        Memory arena);

// For a plan that has regions, and one span for each.
midge_status AttachRegions(midge_interpreter& interpreter, const PlanHeader& plan,
                           const void* weights, Memory arena, const midge_span* regions);

}  // namespace midge
