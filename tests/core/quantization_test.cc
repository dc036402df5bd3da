#include "ops/quantization.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>

namespace midge {
namespace {

RC_GTEST_PROP(ScaleOf, RoundsTheSignificandToThirtyOneBits, (int64_t significand)) {
  const double real = std::ldexp(static_cast<double>(significand), *rc::gen::inRange(-100, -33));
  int shift = 0;
  int64_t multiplier = std::llround(std::ldexp(std::frexp(real, &shift), 31));
  if (multiplier == int64_t{1} << 31) {
    multiplier /= 2;
    ++shift;
  }
  if (shift < -31) multiplier = shift = 0;
  const Scale scale = ScaleOf(real);
  RC_ASSERT(scale.multiplier == multiplier);
  RC_ASSERT(scale.shift == shift);
}

// With few bits in `b`, the exact quotient is often a tie that the divisor's own rounding breaks.
TEST(ScaleOfWideRatio, EqualsTheDoubleComputation) {
  std::mt19937 random(1);
  for (int i = 0; i < 200000; ++i) {
    const float a = std::ldexp(static_cast<float>(random() >> 8), -static_cast<int>(random() % 70));
    const auto b = static_cast<float>(random() >> (8 + random() % 24)) / 1024;
    const double divisor = i % 2 == 0 ? 10.0 / 65535 : 1.0 / (random() % 1000 + 1);
    const Scale expected = ScaleOf(static_cast<double>(a) * b / divisor);
    const Scale found = ScaleOfWideRatio(a, b, divisor);
    ASSERT_EQ(found.multiplier, expected.multiplier) << i;
    ASSERT_EQ(found.shift, expected.shift) << i;
  }
}

TEST(ScaleOfRatio, EqualsTheDoubleComputation) {
  std::mt19937 random(1);
  const auto real = [&](int least_exponent, int exponents) {
    const auto significand = static_cast<float>(random() >> 8);
    return std::ldexp(significand, least_exponent + static_cast<int>(random() % exponents));
  };
  const auto check = [](float a, float b, float divisor) {
    const Scale expected = ScaleOf(static_cast<double>(a) * b / divisor);
    const Scale found = ScaleOfRatio(a, b, divisor);
    return found.multiplier == expected.multiplier && found.shift == expected.shift;
  };
  // The first rounding matters about once in eight million.
  for (int i = 0; i < 200000; ++i) {
    const float a = real(-40, 20), b = real(-40, 20), divisor = real(-40, 20);
    ASSERT_TRUE(divisor == 0 || check(a, b, divisor)) << i;
  }
  // So aim at it: a quotient one remainder short of an odd 32-bit number.
  int carried = 0;
  for (uint64_t divisor = 0xFFFFFF; divisor > 0xFFFFFF - 2000; divisor -= 2) {
    for (uint64_t a = 0xC00001; a < 0xC00001 + 40000; ++a) {
      const uint64_t numerator = a * 0xC00001 << 8;
      if (numerator % divisor < divisor - 3 || numerator / divisor % 2 != 0) continue;
      ASSERT_TRUE(check(static_cast<float>(a), 0xC00001, static_cast<float>(divisor)));
      ++carried;
    }
  }
  EXPECT_GT(carried, 0);
  EXPECT_TRUE(check(0, 1, 1) && check(1e-42F, 1e3F, 1e-40F) && check(1, 1, 1) &&
              check(1e30F, 1e30F, 1));
}

TEST(ScaleOf, CarriesIntoTheShift) {
  const Scale scale = ScaleOf(1 - 1e-12);
  EXPECT_EQ(scale.multiplier, 1 << 30);
  EXPECT_EQ(scale.shift, 1);
}

TEST(RoundToInt32, RoundsHalvesAwayAndSaturates) {
  EXPECT_EQ(RoundToInt32(2.5F), 3);
  EXPECT_EQ(RoundToInt32(-2.5F), -3);
  EXPECT_EQ(RoundToInt32(0.49999997F), 0);
  EXPECT_EQ(RoundToInt32(1e20F), INT32_MAX);
  EXPECT_EQ(RoundToInt32(-INFINITY), INT32_MIN);
  EXPECT_EQ(RoundToInt32(NAN), 0);
}

}  // namespace
}  // namespace midge
