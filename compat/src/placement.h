// Puts chosen buffers outside the activations: where an offline plan says, or in the application's
// own regions. The planner then passes them over.
#pragma once

#include "runtime/lowering.h"

namespace midge::tflm {

// The interpreter's spaces for callers' buffers, which this layer does not otherwise use.
inline constexpr uint8_t kOfflineSpace = kFirstBoundSpace;
inline constexpr uint8_t kFirstRegionSpace = kFirstBoundSpace + 1;
inline constexpr uint32_t kMaxRegions = kSpaceCount - kFirstRegionSpace;

// The lowering has a workspace, and no buffer may overlap another. Commit comes last.
class Placement {
 public:
  explicit Placement(Lowering& lowering) : lowering_(lowering) {}

  [[nodiscard]] Lowering& lowering() const { return lowering_; }

  // Each leaves the buffer alone, and returns false, if it is placed already or finds no room.
  bool PlaceAt(Buffer& buffer, uint8_t space, uint32_t offset, uint32_t limit);
  bool PlaceLowest(Buffer& buffer, uint8_t space, uint32_t limit);

  void Commit();

 private:
  // The end of a placed buffer that would meet this one there, or 0.
  uint32_t FindObstacle(const Buffer& buffer, Ref place);

  Lowering& lowering_;
  // The search is quadratic, so past this many comparisons it leaves the rest to the planner.
  uint32_t budget_ = kMaxWork;
};

}  // namespace midge::tflm
