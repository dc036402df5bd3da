#include "kernels/portable/range.h"

#include "kernels/fixed_point.h"

namespace midge::portable {

Outcome IntegerRange(Call& call) {
  const auto& params = call.params<IntegerRangeParams>();
  auto* out = call.operand<int32_t>(0);
  int32_t value = params.start;
  for (uint32_t i = 0; i < params.count; ++i, value = WrappingAdd(value, params.step)) {
    *out++ = value;
    if (params.element_bytes == 8) *out++ = value >> 31;
  }
  return Outcome::kDone;
}

Outcome FloatRange(Call& call) {
  const auto& params = call.params<FloatRangeParams>();
  auto* out = call.operand<float>(0);
  float value = params.start;
  for (uint32_t i = 0; i < params.count; ++i) {
    out[i] = value;
    value += params.step;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
