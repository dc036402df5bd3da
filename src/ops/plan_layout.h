// What a finished set-up leaves in the arena: the plan, then the state, then the activations.
//
// The plan is a PlanHeader, the Ports, steps and tables mixed, and last the kernels' addresses.
// Those take 8 bytes on every core and nothing else is a pointer, so the host knows a device's
// layout.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "model/types.h"

namespace midge {

inline constexpr uint32_t kArenaAlignment = 16;

// Offsets count from the start of the plan; 0 ends a list of steps.
struct PlanHeader {
  uint32_t first_step;
  uint32_t first_reset_step;
  uint32_t kernels;
  uint32_t state_bytes;
  uint32_t activation_bytes;
  uint32_t arena_bytes;  // With the slack before the plan, and the set-up's own workspace.
  uint16_t input_count;
  uint16_t output_count;
  uint32_t bound_count;
};

// An input or output of the model. The inputs come first.
struct Port {
  Ref data;
  Ref shape;  // Of a Shape, in the model or the plan; absent for a scalar.
  uint32_t bytes;
  float scale;
  int32_t zero_point;
  Type type;
  uint8_t unused[3];
};

// Its operands follow it, and then its params.
struct Step {
  [[nodiscard]] const Ref* operands() const { return reinterpret_cast<const Ref*>(this + 1); }
  [[nodiscard]] const void* params() const { return operands() + operand_count; }

  static constexpr uint16_t kNoNode = UINT16_MAX;

  uint32_t next;
  uint32_t units;  // The end of the kernel's range.
  uint16_t kernel;
  uint16_t operand_count;
  uint16_t subgraph;
  uint16_t node;
};

union KernelSlot {
  Kernel kernel;
  uint64_t padding;
};

}  // namespace midge
