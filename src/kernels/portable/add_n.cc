#include "kernels/portable/add_n.h"

#include "kernels/portable/binary_quantized.h"

namespace midge::portable {
namespace {

template <typename T, typename Sum, typename Finish>
MIDGE_INLINE Outcome AddN(Call& call, Finish finish) {
  const auto& params = call.params<AddNParams>();
  const auto* earlier = call.operand<const Sum>(1);
  auto* partial = call.operand<Sum>(2);
  for (uint32_t index = 0; index < params.count; ++index) {
    Sum sum = earlier != nullptr ? earlier[index] : 0;
    for (uint32_t input = 0; input < params.input_count; ++input) {
      sum += static_cast<Sum>(call.operand<const T>(kAddNFirstInput + input)[index]);
    }
    if (partial != nullptr) {
      partial[index] = sum;
    } else {
      call.operand<T>(0)[index] = finish(sum);
    }
  }
  return Outcome::kDone;
}

}  // namespace

Outcome AddNFloat32(Call& call) {
  return AddN<float, float>(call, [](float sum) { return sum; });
}

Outcome AddNInt32(Call& call) {
  return AddN<uint32_t, uint32_t>(call, [](uint32_t sum) { return sum; });
}

Outcome AddNInt8(Call& call) {
  const auto& params = call.params<AddNParams>();
  return AddN<int8_t, int32_t>(call, [&params](int32_t sum) {
    const int32_t shifted = WrappingShiftLeft(sum + params.offset, kSumHeadroom8 - 1);
    return static_cast<int8_t>(
        Clamp<int32_t>(WrappingAdd(Requantize(shifted, params.scale), params.output_zero_point),
                       INT8_MIN, INT8_MAX));
  });
}

}  // namespace midge::portable
