#include "kernels/portable/rescale.h"

#include "kernels/portable/map.h"

namespace midge::portable {
namespace {

void RescaleRow(const void* raw_params, const void* input, void* output, uint32_t count) {
  const auto& params = *static_cast<const RescaleParams*>(raw_params);
  for (uint32_t index = 0; index < count; ++index) {
    const int32_t x =
        WrappingSub(static_cast<int32_t>(LoadInteger(input, index, params.input_type)),
                    params.input_zero_point);
    int32_t y = Requantize(x, *(x < 0 ? &params.negative_scale : &params.scale));
    if (x < 0) y = WrappingMul(y, params.negative_sign);
    y = WrappingAdd(y, params.output_zero_point);
    if (params.output_type != Integer::kInt32) y = Clamp<int32_t>(y, params.min, params.max);
    StoreInteger(output, index, params.output_type, y);
  }
}

}  // namespace

Outcome Rescale(Call& call) { return Map(call, RescaleRow); }

Outcome FlipSignBits(Call& call) {
  const uint32_t count = call.params<MapParams>().count;
  const auto* input = call.operand<const uint32_t>(0);
  auto* output = call.operand<uint32_t>(1);
  for (uint32_t words = count / 4; words != 0; --words) *output++ = *input++ ^ 0x80808080;
  for (uint32_t byte = 0; byte < count % 4; ++byte) {
    reinterpret_cast<uint8_t*>(output)[byte] = reinterpret_cast<const uint8_t*>(input)[byte] ^ 0x80;
  }
  return Outcome::kDone;
}

Outcome Negate(Call& call) {
  const auto& params = call.params<SignParams>();
  for (uint32_t index = 0; index < params.count; ++index) {
    int64_t value = LoadInteger(call.operand<const void>(0), index, params.type);
    if (value < 0 || params.only_negatives == 0) {
      value = static_cast<int64_t>(0 - static_cast<uint64_t>(value));
    }
    StoreInteger(call.operand<void>(1), index, params.type, value);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
