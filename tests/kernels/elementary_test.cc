// Midge's own arithmetic, against the host's.
#include "kernels/portable/elementary.h"

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

#include "kernels/portable/float_math.h"
#include "kernels/portable/wide_math.h"

namespace midge::portable {
namespace {

// The special values, and then floats spread over every exponent.
std::vector<float> Samples(uint32_t step) {
  std::vector<float> samples;
  for (const float x : {0.0F, FLT_TRUE_MIN, FLT_MIN, 0.1F, 0.5F, 1.0F, 1.0000001F, 1.5707964F, 2.0F,
                        2.5F, 3.0F, 3.1415927F, 32.0F, 33.0F, 1e7F, FLT_MAX, INFINITY, NAN}) {
    samples.insert(samples.end(), {x, -x});
  }
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += step) {
    const float x = FloatFromBits(static_cast<uint32_t>(bits));
    if (!std::isnan(x)) samples.push_back(x);
  }
  return samples;
}

bool Near(float found, double exact, double tolerance) {
  if (std::isnan(exact)) return std::isnan(found);
  if (std::signbit(found) != std::signbit(exact)) return false;
  if (std::isinf(found)) return std::abs(exact) * (1 + tolerance) >= FLT_MAX;
  return !std::isinf(exact) &&
         std::abs(found - exact) <= tolerance * std::max<double>(std::abs(exact), FLT_MIN);
}

TEST(Elementary, SineCosineAndLogAreGoodToAFewUnits) {
  for (const float x : Samples(8191)) {
    ASSERT_TRUE(Near(Sine(x), std::sin(double{x}), 3 * FLT_EPSILON)) << x;
    ASSERT_TRUE(Near(Cosine(x), std::cos(double{x}), 3 * FLT_EPSILON)) << x;
    ASSERT_TRUE(Near(Log(x), std::log(double{x}), 3 * FLT_EPSILON)) << x;
  }
}

TEST(Elementary, PowerKeepsItsBound) {
  const std::vector<float> samples = Samples(4999999);
  for (const float a : samples) {
    for (const float b : samples) {
      ASSERT_TRUE(Near(Power(a, b), std::pow(double{a}, double{b}), 2e-5)) << a << " " << b;
    }
  }
  EXPECT_EQ(Power(-3, 5), -243);
}

TEST(Elementary, RemainderIsExact) {
  const std::vector<float> samples = Samples(9999991);
  for (const float a : samples) {
    for (const float b : samples) {
      ASSERT_TRUE(Near(Remainder(a, b), std::fmod(double{a}, double{b}), 0)) << a << " " << b;
    }
  }
}

TEST(Elementary, FloorDivideSeesThroughARoundedQuotient) {
  std::mt19937 random(1);
  int lifted = 0;
  for (int i = 0; i < 200000; ++i) {
    const auto b = static_cast<float>(static_cast<int32_t>(random() | 1)) * 0x1p-30F;
    const float a = b * static_cast<float>(static_cast<int32_t>(random()) >> (8 + random() % 24));
    const double exact = std::floor(double{a} / double{b});
    ASSERT_EQ(FloorDivide(a, b), exact) << a << " " << b;
    lifted += std::floor(a / b) != exact ? 1 : 0;
  }
  EXPECT_GT(lifted, 1000);
  EXPECT_EQ(FloorDivide(-1e-30F, 1e30F), -1);
  EXPECT_EQ(FloorDivide(-1, INFINITY), 0);
}

TEST(WideMath, AgreesWithTheCompiler) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 200000; ++i) {
    // Few bits set, so that ties come up.
    uint64_t bits = UINT64_MAX;
    for (int draw = 0; draw < 3; ++draw) bits &= random();
    bits >>= random() % 64;
    const auto value = static_cast<int64_t>(i % 2 == 0 ? bits : 0 - bits);
    ASSERT_EQ(FloatOf(value), static_cast<float>(value)) << value;
    const uint64_t half = bits / 2;
    ASSERT_EQ(RoundAsDouble(half), static_cast<uint64_t>(static_cast<double>(half)));

    const uint64_t divisor = (random() >> (1 + random() % 63)) + 1;
    uint64_t rest = 0;
    ASSERT_EQ(DivideLong(rest, bits, divisor), bits / divisor);
    ASSERT_EQ(rest, bits % divisor);
  }
}

}  // namespace
}  // namespace midge::portable
