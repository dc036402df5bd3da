// A tensor as a prepare function sees it.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "model/types.h"
#include "ops/plan_layout.h"

namespace midge {

// Already checked: the rank is at most kMaxRank, the size at most kMaxOffset bytes, the scale
// finite and not negative, an 8- or 16-bit zero point within its type, and a constant's data all
// there.
struct Tensor {
  operator Ref() const { return ref; }

  [[nodiscard]] bool present() const { return type != Type::kAbsent; }
  [[nodiscard]] bool constant() const {
    return SpaceOf(ref) == kModelSpace || SpaceOf(ref) == kPlanSpace;
  }
  // The only kind of input that a kernel may write to.
  [[nodiscard]] bool variable() const { return SpaceOf(ref) == kStateSpace; }
  [[nodiscard]] bool varying() const { return SpaceOf(ref) == kVaryingSpace; }

  [[nodiscard]] uint32_t rank() const { return shape.size(); }
  [[nodiscard]] uint32_t dim(uint32_t axis) const { return static_cast<uint32_t>(shape[axis]); }
  // 1 for a scalar.
  [[nodiscard]] uint32_t last_dim() const { return rank() == 0 ? 1 : dim(rank() - 1); }
  [[nodiscard]] uint32_t element_bytes() const { return BitsOf(type) / 8; }
  [[nodiscard]] MIDGE_NOINLINE uint32_t bytes() const { return (count * BitsOf(type) + 7) / 8; }

  Shape shape;
  Ref ref;
  uint32_t count;
  float scale;  // The first scale, or 0 if there is none.
  int32_t zero_point;
  int32_t index : 24;  // In its subgraph.
  Type type : 8;
};

}  // namespace midge
