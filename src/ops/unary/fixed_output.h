// Checks for the operators whose quantisation the format prescribes.
#pragma once

#include "kernels/portable/float_math.h"
#include "ops/node.h"

namespace midge {

inline bool RequireZeroPoint(Node& node, const Tensor& tensor, int32_t needed) {
  return tensor.zero_point == needed ||
         node.Fail(Reason::kFixedZeroPoint, tensor, needed, tensor.zero_point);
}

// The scale should have been 1 / steps.
inline bool FailOnScale(Node& node, const Tensor& tensor, int32_t steps) {
  return node.Fail(Reason::kFixedScale, tensor, steps, portable::BitCast<int32_t>(tensor.scale));
}

}  // namespace midge
