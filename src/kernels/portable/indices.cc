#include "kernels/portable/indices.h"

namespace midge::portable {

int32_t Indices::operator[](uint32_t index) const {
  if (element_bytes == 4) return words[index];
  const int32_t low = words[2 * index], high = words[2 * index + 1];
  if (high == low >> 31) return low;
  return high < 0 ? INT32_MIN : INT32_MAX;
}

Outcome ExpectSize(Call& call) {
  const auto& params = call.params<ExpectSizeParams>();
  const int32_t size = Indices{call.operand<const int32_t>(0), params.index_bytes}[params.position];
  if (size == params.size || size == -1) return Outcome::kDone;
  return call.Fail(Outcome::kSizeMismatch, params.size, size);
}

Outcome BroadcastShapes(Call& call) {
  const auto& params = call.params<BroadcastShapesParams>();
  auto* result = call.operand<int32_t>(2);
  for (uint32_t left = params.result_rank; left != 0; --left) {
    int32_t size = 1;
    for (uint32_t side = 0; side < 2; ++side) {
      if (left > params.ranks[side]) continue;
      const Indices shape = {call.operand<const int32_t>(side), params.index_bytes};
      const int32_t other = shape[params.ranks[side] - left];
      if (size == 1) size = other;
      if (other != 1 && other != size) return call.Fail(Outcome::kSizeMismatch, size, other);
    }
    *result++ = size;
    if (params.index_bytes == 8) *result++ = size >> 31;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
