#include "ops/spatial/same_levels.h"

namespace midge {

bool RequireSameLevels(Node& node, const Tensor& input, const Tensor& output) {
  // The slack that TFLM's pools allow.
  constexpr float kScaleTolerance = 1e-6F;
  MIDGE_TRY(node.RequireType(output, input.type));
  if (input.element_bytes() > 2 || input.type == Type::kBool) return true;
  const float difference = output.scale - input.scale;
  if (difference <= kScaleTolerance && difference >= -kScaleTolerance &&
      input.zero_point == output.zero_point) {
    return true;
  }
  return node.Fail(Reason::kLevelsDiffer, output, input.zero_point, output.zero_point);
}

}  // namespace midge
