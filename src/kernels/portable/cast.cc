#include "kernels/portable/cast.h"

#include "kernels/portable/float_math.h"
#include "kernels/portable/map.h"
#include "kernels/portable/wide_math.h"

namespace midge::portable {
namespace {

// By its bits, since the C library's 64-bit conversion brings in double arithmetic.
int64_t Truncate(float value, Integer type) {
  const uint32_t bits = FloatBits(value);
  if (type == Integer::kBool) return bits << 1;
  const bool wide = type >= Integer::kUint32;
  if (Within(value, 2147483648.0F)) return static_cast<int32_t>(value);
  const uint32_t exponent = (bits >> 23 & 0xFF) - 127;
  if (!wide || exponent >= 63) return wide ? INT64_MIN : INT32_MIN;
  const int64_t magnitude = int64_t{(bits & 0x7FFFFF) | 0x800000} << (exponent - 23);
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace

Outcome CastIntegers(Call& call) {
  const auto& params = call.params<CastParams>();
  const auto* input = call.operand<const void>(0);
  auto* output = call.operand<void>(1);
  for (uint32_t index = call.begin; index < call.end; ++index) {
    StoreInteger(output, index, params.output_type, LoadInteger(input, index, params.input_type));
  }
  return Outcome::kDone;
}

Outcome CastToFloat32(Call& call) {
  const auto& params = call.params<CastParams>();
  const auto* input = call.operand<const void>(0);
  auto* output = call.operand<float>(1);
  for (uint32_t index = call.begin; index < call.end; ++index) {
    output[index] = FloatOf(LoadInteger(input, index, params.input_type));
  }
  return Outcome::kDone;
}

Outcome CastFromFloat32(Call& call) {
  const auto& params = call.params<CastParams>();
  const auto* input = call.operand<const float>(0);
  auto* output = call.operand<void>(1);
  for (uint32_t index = call.begin; index < call.end; ++index) {
    StoreInteger(output, index, params.output_type, Truncate(input[index], params.output_type));
  }
  return Outcome::kDone;
}

Outcome WidenFloat16(Call& call) {
  const auto* input = FirstInRange<const uint16_t>(call, 0);
  auto* output = FirstInRange<float>(call, 1);
  const float* const end = output + CountInRange(call);
  do {
    const uint32_t half = *input++;
    const uint32_t magnitude = half & 0x7FFF;
    uint32_t bits = (magnitude << 13) + ((127 - 15) << 23);
    if (magnitude < 0x400) bits = FloatBits(static_cast<float>(magnitude) * 0x1p-24F);
    if (magnitude >= 0x7C00) bits |= kInfinityBits;
    *output++ = FloatFromBits(bits | (half ^ magnitude) << 16);
  } while (output != end);
  return Outcome::kDone;
}

Outcome LogicalNot(Call& call) {
  const auto* input = FirstInRange<const uint8_t>(call, 0);
  auto* output = FirstInRange<uint8_t>(call, 1);
  for (uint32_t count = CountInRange(call); count != 0; --count) {
    *output++ = *input++ == 0 ? 1 : 0;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
