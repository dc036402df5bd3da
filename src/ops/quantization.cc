#include "ops/quantization.h"

#include <float.h>
#include <string.h>

#include "kernels/portable/float_math.h"
#include "kernels/portable/wide_math.h"

namespace midge {
namespace {

enum Activation : int8_t { kNoActivation, kRelu, kReluMinus1To1, kRelu6 };

bool ReadActivation(Node& node, uint32_t field, int8_t& activation) {
  activation = node.Option<int8_t>(field);
  if (activation >= kNoActivation && activation <= kRelu6) return true;
  return node.Fail(Reason::kBadActivation, 0, activation);
}

// Splits a positive float into a significand of 24 bits, and adds its exponent to `exponent`.
uint32_t Significand(float real, int32_t& exponent) {
  uint32_t bits = 0;
  memcpy(&bits, &real, sizeof bits);
  const auto biased = static_cast<int32_t>(bits >> 23 & 0xFF);
  uint32_t significand = (bits & 0x7FFFFF) | (biased != 0 ? 0x800000U : 0U);
  exponent += Max<int32_t>(biased, 1) - 150;
  for (; significand != 0 && significand < 0x800000; significand <<= 1) --exponent;
  return significand;
}

// `top` holds a number's leading 32 bits, and the number is top * 2^(shift - 32).
Scale RoundScale(uint64_t top, int32_t shift, bool negative = false) {
  auto magnitude = static_cast<uint32_t>((top + 1) >> 1);
  if (magnitude >> 31 != 0 && !negative) {
    magnitude >>= 1;
    ++shift;
  }
  if (shift < -31) return {0, 0};
  return {static_cast<int32_t>(negative ? 0 - magnitude : magnitude), Min<int32_t>(shift, 31)};
}

MIDGE_NOINLINE int32_t LevelOf(int32_t real, const Tensor& output, Range<int32_t> full) {
  if (full.max == INT32_MAX) return real;
  const int32_t steps = RoundToInt32(static_cast<float>(real) / output.scale);
  const int32_t zero = output.zero_point;
  return zero + Clamp(steps, full.min - zero, full.max - zero);
}

}  // namespace

Scale ScaleOf(double real) {
  uint64_t bits = 0;
  memcpy(&bits, &real, sizeof bits);
  return RoundScale(static_cast<uint32_t>(bits >> 21) | uint32_t{1} << 31,
                    static_cast<int32_t>(bits >> 52 & 0x7FF) - 1022, bits >> 63 != 0);
}

Scale ScaleOfWideRatio(float a, float b, double divisor) {
  constexpr uint64_t kLeadingBit = uint64_t{1} << 52;
  const auto bits = portable::BitCast<uint64_t>(divisor);
  int32_t shift = 1074 - static_cast<int32_t>(bits >> 52);
  uint64_t rest = Significand(a, shift);
  rest *= Significand(b, shift);
  if (rest == 0) return {0, 0};
  // The quotient has at least 58 bits, and its last says whether any more follow.
  uint64_t quotient = portable::DivideLong(rest, 0, bits % kLeadingBit + kLeadingBit);
  quotient = portable::RoundAsDouble(quotient | (rest != 0 ? 1 : 0));
  for (; quotient >> 62 == 0; quotient <<= 1) --shift;
  return RoundScale(quotient >> 31, shift);
}

Scale ScaleOfRatio(float a, float b, float divisor) {
  int32_t below = 0;
  const uint32_t denominator = Significand(divisor, below);
  int32_t shift = 32 - 7 - below;
  uint64_t numerator = Significand(a, shift);
  numerator = numerator * Significand(b, shift) << 7;
  if (numerator == 0 || denominator == 0) return {0, 0};
  for (; numerator >> 31 < denominator; numerator <<= 1) --shift;

  // Long division by bytes, which needs no 64-bit divide.
  auto rest = static_cast<uint32_t>(numerator >> 32);
  auto digits = static_cast<uint32_t>(numerator);
  for (int i = 0; i < 4; ++i) {
    rest = rest << 8 | digits >> 24;
    digits = digits << 8 | rest / denominator;
    rest %= denominator;
  }
  // A double would first round to 53 bits, which carries into these 32 from this near below.
  const bool carries = denominator - rest <= denominator >> 22;
  return RoundScale(uint64_t{digits} + (carries ? 1 : 0), shift);
}

int32_t RoundToInt32(float real) {
  const uint32_t bits = portable::FloatBits(real) & ~portable::kSignBit;
  const bool negative = bits != portable::FloatBits(real);
  if (bits > portable::kInfinityBits) return 0;
  if (!portable::Within(real, 0x1p31F)) return negative ? INT32_MIN : INT32_MAX;
  const auto halves = static_cast<uint32_t>(2 * portable::FloatFromBits(bits));
  const auto magnitude = static_cast<int32_t>((halves + 1) >> 1);
  return negative ? -magnitude : magnitude;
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

Range<int32_t> QuantizedClamp(int8_t activation, const Tensor& output) {
  Range<int32_t> range = RangeOf(output.type);
  const Range<int32_t> full = range;
  if (activation != kNoActivation)
    range.min = LevelOf(activation == kReluMinus1To1 ? -1 : 0, output, full);
  if (activation >= kReluMinus1To1) range.max = LevelOf(activation == kRelu6 ? 6 : 1, output, full);
  return range;
}

bool ActivationRange(Node& node, uint32_t field, const Tensor& output, Range<int32_t>& range) {
  int8_t activation = kNoActivation;
  MIDGE_TRY(ReadActivation(node, field, activation));
  MIDGE_TRY(RangeOf(output.type).max == INT32_MAX || node.RequireQuantized(output));
  range = QuantizedClamp(activation, output);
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
