// What a finished set-up leaves in the arena: the plan, then the state, then the activations.
//
// The plan is a PlanHeader, the Ports, steps and tables mixed, and last the kernels' addresses.
// Those take 8 bytes on every core and nothing else is a pointer, so the host knows a device's
// layout.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "midge/types.h"

namespace midge {

inline constexpr uint32_t kArenaAlignment = 16;

// What a Ref's offset counts from.
enum Space : uint8_t {
  kNoSpace,
  kModelSpace,
  kPlanSpace,   // Params and tables: fixed after set-up.
  kStateSpace,  // Kept from one invoke to the next.
  kActivationSpace,
  kFirstBoundSpace,  // One for each buffer of the caller's.
  kSpaceCount = 13,
  // Until memory is planned, the offset is a buffer's number.
  kVaryingSpace = 14,
  kPendingSpace = 15,
};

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
  uint32_t plan_bytes;
  // Only a compiled model has these two: its weights' size, and the CRC-32 of its .tflite.
  uint32_t weight_bytes;
  uint32_t source_crc;
  uint32_t regions;     // Of a RegionTable, if there is one.
  uint32_t buffer_map;  // Of checked mode's map, if there is one.
};

// The bytes that the activations take of each further region.
struct RegionTable {
  uint32_t count;
  uint32_t bytes[MIDGE_MAX_REGIONS];
};

// Regions take the spaces that bound tensors leave, from the last one down.
constexpr uint32_t RegionSpace(uint32_t region) { return kSpaceCount - 1 - region; }

// An input or output of the model. The inputs come first.
struct Port {
  Ref data;
  Ref shape;  // Of a Shape, in the model or the plan; absent for a scalar.
  uint32_t bytes;
  float scale;
  int32_t zero_point;
  uint8_t type;  // A midge_type.
  uint8_t unused[3];
};

// What a run in slices knows of a step.
struct Pacing {
  static constexpr uint32_t kMaxUnitCycles = (uint32_t{1} << 28) - 1;
  static constexpr uint32_t kMaxGrain = 8;

  // The kernel takes this many units at a time, and fewer cost about as much.
  [[nodiscard]] uint32_t grain() const { return extra_grain + 1U; }

  uint32_t unit_cycles : 28;  // About what one unit takes.
  uint32_t extra_grain : 3;
  uint32_t runs_user_code : 1;  // Nothing tells what that keeps from one invoke to the next.
};

// Its operands follow it, and then its params.
struct Step {
  [[nodiscard]] const Ref* operands() const { return reinterpret_cast<const Ref*>(this + 1); }
  [[nodiscard]] const void* params() const { return operands() + operand_count; }

  static constexpr uint16_t kNoNode = UINT16_MAX;

  uint32_t next;
  uint32_t units;  // The end of the kernel's range.
  Pacing pacing;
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
