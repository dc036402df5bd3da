// Set-up with the activations in further regions of memory.
#pragma once

#include "midge/midge.h"
#include "plan/planner.h"
#include "runtime/extension.h"

namespace midge {

class RegionList {
 public:
  // `taken` counts the spaces for callers' buffers that something else uses.
  RegionList(const midge_span* regions, size_t count, uint32_t taken)
      : regions_(regions), count_(regions != nullptr ? count : 0), taken_(taken) {}

  // For an Extension, in place of Arena::PlanActivations: returns the bytes that stay in the arena.
  // The compiler's regions have sizes only.
  uint32_t Plan(Lowering& lowering, uint32_t (*plan)(Buffers) = PlanBuffers) const;

  // Whether the regions are few enough, and lie apart from each other and from the arena.
  [[nodiscard]] midge_status Check(midge_span arena) const;

 private:
  const midge_span* regions_;
  size_t count_;
  uint32_t taken_;
};

}  // namespace midge
