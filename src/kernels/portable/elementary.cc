#include "kernels/portable/elementary.h"

#include "kernels/portable/float_math.h"

namespace midge::portable {
namespace {

constexpr uint32_t kNanBits = 0x7FC00000;
constexpr uint32_t kFractionMask = 0x7FFFFF;
constexpr float kQuarterTurn = 1.57079633F;

MIDGE_INLINE uint32_t MagnitudeBits(float x) { return FloatBits(x) & ~kSignBit; }
MIDGE_INLINE float Abs(float x) { return FloatFromBits(MagnitudeBits(x)); }
MIDGE_INLINE float FlipSign(float x, uint32_t bits) {
  return FloatFromBits(FloatBits(x) ^ (bits & kSignBit));
}

// The fraction of a turn, in 64 bits, of a finite angle from 1/2 up. The bits of 1 / 2pi that would
// only add whole turns are skipped, so a huge angle loses nothing.
MIDGE_INLINE uint64_t TurnsOf(uint32_t bits) {
  // One word of zeros, and then the bits after the point.
  static constexpr uint32_t kInverseTurn[] = {0,          0x28BE60DB, 0x9391054A, 0x7F09D5F4,
                                              0x7D4D3770, 0x36D8A566, 0x4F10E410, 0x7F9458EA};
  const uint32_t skipped = (bits >> 23) - 150 + 32;
  const uint32_t significand = (bits & kFractionMask) | (kFractionMask + 1);
  const uint32_t* word = kInverseTurn + skipped / 32;
  const uint32_t shift = skipped % 32;
  uint64_t product = 0;
  uint32_t low = 0;
  for (uint32_t i = 3; i-- != 0;) {
    low = static_cast<uint32_t>(product);
    const uint32_t factor = word[i] << shift | word[i + 1] >> 1 >> (31 - shift);
    product = (product >> 32) + uint64_t{significand} * factor;
  }
  return product << 32 | low;
}

// sin(x + quarters * pi / 2)
MIDGE_NOINLINE float TurnedSine(float x, uint32_t quarters) {
  const uint32_t magnitude = MagnitudeBits(x);
  if (magnitude >= kInfinityBits) return FloatFromBits(kNanBits);
  if (!Within(x, kQuarterTurn / 2)) {
    uint64_t turns = TurnsOf(magnitude);
    if (magnitude != FloatBits(x)) turns = 0 - turns;
    const auto high = static_cast<uint32_t>(turns >> 32);
    quarters += (high + (1U << 29)) >> 30;
    // What is left of a quarter turn. Its two parts have the same sign, so they cannot cancel.
    const auto rest = static_cast<int64_t>(turns << 2);
    const auto size = static_cast<uint64_t>(rest < 0 ? ~rest : rest);
    x = static_cast<float>(static_cast<uint32_t>(size >> 32)) +
        static_cast<float>(static_cast<uint32_t>(size)) * 0x1p-32F;
    x = FlipSign(x * (kQuarterTurn * 0x1p-32F), high << 2);
  }
  // The two Taylor series, by Horner's rule.
  static constexpr float kRatios[2][4] = {{1.0F / 72, 1.0F / 42, 1.0F / 20, 1.0F / 6},
                                          {1.0F / 56, 1.0F / 30, 1.0F / 12, 1.0F / 2}};
  const float square = x * x;
  float sum = 1;
  for (const float ratio : kRatios[quarters % 2]) sum = 1 - sum * (square * ratio);
  return FlipSign(quarters % 2 == 0 ? sum * x : sum, quarters << 30);
}

MIDGE_INLINE bool IsWhole(float x) { return RoundToEven(x) == x; }

}  // namespace

float Remainder(float a, float b) {
  if (MagnitudeBits(a) >= kInfinityBits || !(Abs(b) > 0)) return FloatFromBits(kNanBits);
  // Long division in binary. Each difference is of floats within a factor of two, so is exact.
  const float divisor = Abs(b);
  float rest = Abs(a);
  float multiple = divisor;
  while (multiple + multiple <= rest) multiple += multiple;
  for (; rest >= divisor; multiple *= 0.5F) {
    if (rest >= multiple) rest -= multiple;
  }
  return FlipSign(rest, FloatBits(a));
}

float FloorDivide(float a, float b) {
  const float quotient = a / b;
  const float whole = Floor(quotient);
  if (whole != quotient || !Within(whole, 0x1p24F) || MagnitudeBits(b) == kInfinityBits) {
    return whole;
  }
  // Rounding may have lifted the quotient to a whole number; the remainder tells.
  const float rest = Abs(Remainder(a, b));
  const bool grew = rest + rest > Abs(b);
  const bool negative = (FloatBits(quotient) & kSignBit) != 0;
  return rest != 0 && grew != negative ? whole - 1 : whole;
}

float Sine(float x) { return TurnedSine(x, 0); }
float Cosine(float x) { return TurnedSine(x, 1); }

float Log(float x) {
  if (MagnitudeBits(x) == 0) return FloatFromBits(kInfinityBits | kSignBit);
  if (FloatBits(x) >= kInfinityBits) return x > 0 ? x : FloatFromBits(kNanBits);
  const bool subnormal = FloatBits(x) <= kFractionMask;
  // x is 2^power times a number m from the root of 1/2 to that of 2.
  constexpr uint32_t kRootOfHalfBits = 0x3F3504F3;
  const uint32_t bits = FloatBits(subnormal ? x * 0x1p24F : x) - kRootOfHalfBits;
  const int32_t power = (static_cast<int32_t>(bits) >> 23) - (subnormal ? 24 : 0);
  const float m = FloatFromBits((bits & kFractionMask) + kRootOfHalfBits);
  // log m = 2 atanh s
  const float s = (m - 1) / (m + 1);
  const float z = s * s;
  const float tail = z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
  return static_cast<float>(power) * 0.693147181F + (s + s + s * tail);
}

float Power(float base, float exponent) {
  const bool whole = IsWhole(exponent);
  // Squares and cubes are the usual case. They are quick, and exact where the result is a float.
  constexpr float kMostRepeats = 32;
  if (whole && exponent >= 0 && exponent <= kMostRepeats) {
    float result = 1;
    for (auto left = static_cast<uint32_t>(exponent); left != 0; left >>= 1, base *= base) {
      if ((left & 1) != 0) result *= base;
    }
    return result;
  }
  if (base < 0 && !whole && MagnitudeBits(base) != kInfinityBits) return FloatFromBits(kNanBits);
  const float log = Log(Abs(base));
  const float magnitude = log == 0 ? 1 : Exp(exponent * log);
  return whole && !IsWhole(exponent * 0.5F) ? FlipSign(magnitude, FloatBits(base)) : magnitude;
}

}  // namespace midge::portable
