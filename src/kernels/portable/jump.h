// The steps that choose which step comes next.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct JumpParams {
  uint32_t link;   // The plan's link to the target.
  uint32_t index;  // The target's place among the steps.
  uint32_t max_turns;
};

Outcome Jump(Call& call);

// Operands: a bool.
Outcome JumpUnless(Call& call);

// Operands: a byte of state. Jumps on every call but the first.
Outcome JumpIfDone(Call& call);

// Jumps back to a loop's start, and counts the turn.
Outcome Repeat(Call& call);

}  // namespace midge::portable
