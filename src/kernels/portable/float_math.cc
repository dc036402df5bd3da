#include "kernels/portable/float_math.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
namespace {

// Within this, a power of two near e^x is a normal float.
constexpr float kExpLimit = 87;

// e^x is power * (1 + rest).
struct ExpParts {
  float power;
  float rest;
};

MIDGE_INLINE ExpParts SplitExp(float x) {
  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits; 127 is the exponent's bias.
  constexpr float kShifter = 12582912.0F + 127;
  const float shifted = x * 1.44269504F + kShifter;
  const float exponent = shifted - kShifter;
  // ln 2 in two parts, of which the first multiplies exactly.
  const float r = x - exponent * 0.693359375F + exponent * 2.12194440e-4F;
  const float tail = 0.5F + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))));
  return {FloatFromBits(FloatBits(shifted) << 23), r + r * r * tail};
}

}  // namespace

float Exp(float x) {
  // Squaring e^(x/2) overflows and underflows just where it should.
  const bool halved = !Within(x, kExpLimit);
  const ExpParts parts = SplitExp(halved ? Clamp(x * 0.5F, -60.0F, 60.0F) : x);
  const float result = parts.power + parts.power * parts.rest;
  return halved ? result * result : result;
}

float ExpMinusOne(float x) {
  if (!Within(x, kExpLimit)) return x < 0 ? -1 : x;
  const ExpParts parts = SplitExp(x);
  return (parts.power - 1) + parts.power * parts.rest;
}

float Sigmoid(float x) { return 1 / (1 + Exp(-x)); }

float Tanh(float x) {
  if (!Within(x, 10)) return Clamp(x, -1.0F, 1.0F);
  const float grown = ExpMinusOne(x + x);
  return grown / (grown + 2);
}

float RoundToEven(float x) {
  constexpr float kAllWhole = 8388608;  // From 2^23 up, floats have no fraction.
  if (!Within(x, kAllWhole)) return x;
  const uint32_t sign = FloatBits(x) & kSignBit;
  const float magnitude = (FloatFromBits(FloatBits(x) ^ sign) + kAllWhole) - kAllWhole;
  return FloatFromBits(FloatBits(magnitude) | sign);
}

float Floor(float x) {
  const float nearest = RoundToEven(x);
  return nearest > x ? nearest - 1 : nearest;
}

void ClampFloats(const float* input, float* output, uint32_t count, float low, float high) {
  if (count == 0) return;
  // As unsigned integers, the floats of either sign lie in order of magnitude, with NaNs last.
  const uint32_t low_bits = FloatBits(low);
  const uint32_t high_bits = FloatBits(high);
  const uint32_t first_below = (low_bits | kSignBit) + 1;
  const uint32_t count_below = (kInfinityBits | kSignBit) + 1 - first_below;
  const uint32_t first_above = high_bits + 1;
  const uint32_t count_above = kInfinityBits + 1 - first_above;
  do {
    uint32_t bits = FloatBits(*input++);
    if (bits - first_below < count_below) bits = low_bits;
    if (bits - first_above < count_above) bits = high_bits;
    *output++ = FloatFromBits(bits);
  } while (--count != 0);
}

}  // namespace midge::portable
