// Set-up with the activations in further regions of memory.
#pragma once

#include "midge/midge.h"
#include "runtime/extension.h"

namespace midge {

class RegionList {
 public:
  // `taken` counts the spaces for callers' buffers that something else uses.
  RegionList(const midge_span* regions, size_t count, uint32_t taken)
      : regions_(regions), count_(regions != nullptr ? count : 0), taken_(taken) {}

  // For an Extension, in place of Arena::PlanActivations: returns the bytes that stay in the arena.
  // The compiler's regions have sizes only.
  uint32_t Plan(Lowering& lowering) const;

  // Whether the regions are few enough, and lie apart from each other and from the arena.
  [[nodiscard]] midge_status Check(midge_span arena) const;

 private:
  const midge_span* regions_;
  size_t count_;
  uint32_t taken_;
};

// Resolves operators as usual, and plans for the regions.
class RegionExtension final : public Extension {
 public:
  explicit RegionExtension(RegionList regions) : regions_(regions) {}

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override;
  uint32_t PlanActivations(Lowering& lowering) override { return regions_.Plan(lowering); }

 private:
  RegionList regions_;
};

}  // namespace midge
