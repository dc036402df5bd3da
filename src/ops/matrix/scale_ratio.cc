#include "ops/matrix/scale_ratio.h"

#include "kernels/dsp/simd.h"

namespace midge {
namespace {

constexpr uint32_t kLeadingOne = uint32_t{1} << 23;

// A float's significand, from 2^23 up, or 0. Its power of two goes to `exponent`.
uint32_t Significand(float real, int32_t& exponent) {
  const uint32_t bits = dsp::LoadUnaligned<uint32_t>(&real) & INT32_MAX;
  exponent = static_cast<int32_t>(bits >> 23) - 150;
  if (bits >= kLeadingOne) return bits % kLeadingOne | kLeadingOne;
  uint32_t significand = bits << 1;
  for (; significand != 0 && significand < kLeadingOne; significand <<= 1) --exponent;
  return significand;
}

}  // namespace

Scale ScaleOfRatio(float a, float b, float divisor) {
  int32_t exponents[3];
  uint64_t rest = uint64_t{Significand(a, exponents[0])} * Significand(b, exponents[1]);
  const uint32_t denominator = Significand(divisor, exponents[2]);
  if (rest == 0) return {0, 0};

  // Long division of the product times 2^32, a byte at a time, gives 55 to 57 bits.
  auto remainder = static_cast<uint32_t>(rest >> 24);
  uint64_t quotient = 0;
  for (uint32_t digit = 0; digit < 8; ++digit, rest <<= 8) {
    quotient = quotient << 8 | remainder / denominator;
    remainder = remainder % denominator << 8 | static_cast<uint8_t>(rest >> 16);
  }
  int32_t shift = exponents[0] + exponents[1] - exponents[2] - 32 + 55;
  for (; quotient >> 55 != 0; quotient >>= 1) ++shift;

  // Rounds to a double's 53 bits, and that to 31. Which way a tie goes in the first cannot show.
  auto multiplier = static_cast<uint32_t>((quotient + 2 + (1U << 23)) >> 24);
  if (multiplier >> 31 != 0) {
    multiplier >>= 1;
    ++shift;
  }
  if (shift < -31) return {0, 0};
  return {static_cast<int32_t>(multiplier), Min<int32_t>(shift, 31)};
}

}  // namespace midge
