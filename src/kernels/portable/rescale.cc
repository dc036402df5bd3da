#include "kernels/portable/rescale.h"

#include "kernels/portable/map.h"

namespace midge::portable {
namespace {

void RescaleRow(const void* raw_params, const void* input, void* output, uint32_t begin,
                uint32_t end) {
  const auto& params = *static_cast<const RescaleParams*>(raw_params);
  for (uint32_t index = begin; index < end; ++index) {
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
  const auto* input = call.operand<const uint8_t>(0);
  auto* output = call.operand<uint8_t>(1);
  const uint32_t end = call.end;
  uint32_t index = call.begin;
  for (; index % 4 != 0 && index != end; ++index) output[index] = input[index] ^ 0x80;
  const auto* from = reinterpret_cast<const uint32_t*>(input) + index / 4;
  auto* to = reinterpret_cast<uint32_t*>(output) + index / 4;
  for (uint32_t words = (end - index) / 4; words != 0; --words) *to++ = *from++ ^ 0x80808080;
  for (index = Max(index, end & ~3U); index != end; ++index) output[index] = input[index] ^ 0x80;
  return Outcome::kDone;
}

Outcome Negate(Call& call) {
  const auto& params = call.params<SignParams>();
  for (uint32_t index = call.begin; index < call.end; ++index) {
    int64_t value = LoadInteger(call.operand<const void>(0), index, params.type);
    if (value < 0 || params.only_negatives == 0) {
      value = static_cast<int64_t>(0 - static_cast<uint64_t>(value));
    }
    StoreInteger(call.operand<void>(1), index, params.type, value);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
