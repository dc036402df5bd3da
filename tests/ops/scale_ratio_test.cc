#include "ops/matrix/scale_ratio.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "ops/quantization.h"

namespace midge {
namespace {

float FromBits(uint32_t bits) {
  float real = 0;
  std::memcpy(&real, &bits, sizeof real);
  return real;
}

testing::AssertionResult AgreesWithDoubles(float a, float b, float divisor) {
  const Scale expected = ScaleOf(double{a} * b / divisor);
  const Scale found = ScaleOfRatio(a, b, divisor);
  if (found.multiplier == expected.multiplier && found.shift == expected.shift) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << std::hexfloat << a << " * " << b << " / " << divisor;
}

TEST(ScaleOfRatio, AgreesOnRandomFloats) {
  std::mt19937 random(1);
  std::uniform_int_distribution<uint32_t> any(1, 0x7F7FFFFF);
  std::uniform_int_distribution<uint32_t> usual(0x38000000, 0x40000000);
  for (int i = 0; i < 100000; ++i) {
    auto& bits = i % 2 == 0 ? any : usual;
    ASSERT_TRUE(
        AgreesWithDoubles(FromBits(bits(random)), FromBits(bits(random)), FromBits(bits(random))));
  }
}

TEST(ScaleOfRatio, AgreesAtTheEndsOfTheRange) {
  using Limits = std::numeric_limits<float>;
  const float edges[] = {
      Limits::denorm_min(), FromBits(0x00012345), Limits::min(), 0x1p-32F, FromBits(0x3F7FFFFF), 1,
      FromBits(0x3F800001), Limits::max()};
  for (const float a : edges) {
    for (const float divisor : edges) {
      EXPECT_TRUE(AgreesWithDoubles(a, 0, divisor));
      for (const float b : edges) EXPECT_TRUE(AgreesWithDoubles(a, b, divisor));
    }
  }
}

// A quotient so close below a half of the multiplier's last bit that a double rounds up to it.
TEST(ScaleOfRatio, RoundsTwiceAsDoublesDo) {
  EXPECT_TRUE(AgreesWithDoubles(14757494.0F, 14168822.0F, 16311569.0F));
}

}  // namespace
}  // namespace midge
