#include "ops/quantization.h"

#include <float.h>
#include <string.h>

namespace midge {
namespace {

enum Activation : int8_t { kNoActivation, kRelu, kReluMinus1To1, kRelu6 };

bool ReadActivation(Node& node, uint32_t field, int8_t& activation) {
  activation = node.Option<int8_t>(field);
  if (activation >= kNoActivation && activation <= kRelu6) return true;
  return node.Fail(Reason::kBadActivation, 0, activation);
}

}  // namespace

Scale ScaleOf(double real) {
  uint64_t bits = 0;
  memcpy(&bits, &real, sizeof bits);
  int32_t shift = static_cast<int32_t>(bits >> 52 & 0x7FF) - 1022;
  // The 53-bit significand's top 32 bits, then rounded to 31.
  const uint32_t top = static_cast<uint32_t>(bits >> 21) | uint32_t{1} << 31;
  uint32_t magnitude = (top >> 1) + (top & 1);
  const bool negative = bits >> 63 != 0;
  if (magnitude >> 31 != 0 && !negative) {
    magnitude >>= 1;
    ++shift;
  }
  if (shift < -31) return {0, 0};
  return {static_cast<int32_t>(negative ? 0 - magnitude : magnitude), Min<int32_t>(shift, 31)};
}

int32_t RoundToInt32(float real) {
  if (!(real > -2147483648.0F)) return real < 0 ? INT32_MIN : 0;
  if (real >= 2147483648.0F) return INT32_MAX;
  const auto whole = static_cast<int32_t>(real);
  const float rest = real - static_cast<float>(whole);
  return whole + (rest >= 0.5F ? 1 : 0) - (rest <= -0.5F ? 1 : 0);
}

Range<int32_t> RangeOf(Type type) {
  switch (type) {
    case Type::kInt8:
      return {INT8_MIN, INT8_MAX};
    case Type::kUint8:
      return {0, UINT8_MAX};
    case Type::kInt16:
      return {INT16_MIN, INT16_MAX};
    default:
      return {INT32_MIN, INT32_MAX};
  }
}

bool ActivationRange(Node& node, uint32_t field, const Tensor& output, Range<int32_t>& range) {
  int8_t activation = kNoActivation;
  MIDGE_TRY(ReadActivation(node, field, activation));
  const Range<int32_t> full = range = RangeOf(output.type);
  const bool quantized = full.max != INT32_MAX;
  MIDGE_TRY(!quantized || node.RequireQuantized(output));
  const auto quantize = [&](int32_t real) {
    if (!quantized) return real;
    const int32_t steps = RoundToInt32(static_cast<float>(real) / output.scale);
    return Clamp<int32_t>(output.zero_point + Clamp<int32_t>(steps, -65536, 65536), full.min,
                          full.max);
  };
  if (activation != kNoActivation) range.min = quantize(activation == kReluMinus1To1 ? -1 : 0);
  if (activation >= kReluMinus1To1) range.max = quantize(activation == kRelu6 ? 6 : 1);
  return true;
}

bool ActivationRange(Node& node, uint32_t field, Range<float>& range) {
  static constexpr Range<float> kRanges[] = {{-FLT_MAX, FLT_MAX}, {0, FLT_MAX}, {-1, 1}, {0, 6}};
  int8_t activation = kNoActivation;
  MIDGE_TRY(ReadActivation(node, field, activation));
  range = kRanges[activation];
  return true;
}

}  // namespace midge
