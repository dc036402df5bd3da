// Shares buffers out among several memories.
#pragma once

#include "plan/planner.h"

namespace midge {

struct Region {
  uint32_t capacity;
  // Added to the offset of each buffer that goes here. Its low 28 bits are 0, and the others differ
  // from those of any other region or placed buffer, and are neither all 0 nor all 1.
  uint32_t base;
  uint32_t used;  // The result.
};

// Fills each region in turn: scratch first, and then the largest buffers. A buffer that finds room
// keeps its place and has no bytes left, so that `plan` passes it over. Then it plans those that
// remain, and returns the bytes that they need.
uint32_t PlanRegions(Buffers buffers, Region* regions, uint32_t count, uint32_t (*plan)(Buffers));

}  // namespace midge
