// The bounds on which the tables of the unary operators rely.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/portable/fixed_math.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/sigmoid_int16.h"
#include "ops/unary/exact_exp.h"

namespace midge {
namespace {

TEST(ExactExp, IsTheNearestFloat) {
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 4099) {
    const float x = portable::FloatFromBits(static_cast<uint32_t>(bits));
    const double exact = std::exp(double{x});
    if (std::isnan(x)) {
      ASSERT_TRUE(std::isnan(ExactExp(x)));
    } else {
      ASSERT_EQ(ExactExp(x), exact >= 0x1.ffffffp127 ? INFINITY : static_cast<float>(exact)) << x;
    }
  }
}

// The int8 kernels trust the table wherever it is 2 / 65536 or more from a tie.
TEST(SigmoidTable, StaysCloseToTheExactArithmetic) {
  for (int32_t x = 0; x < 15 << 27; x += 4099) {
    const auto position = static_cast<int32_t>(int64_t{x} * 24 >> 15);
    ASSERT_NEAR(portable::InterpolateSigmoid(position, 12) / 4096.0,
                portable::SigmoidQ31(x) / 32768.0, 1.5)
        << x;
    ASSERT_NEAR(portable::InterpolateSigmoid(2 * position, 12) / 4096.0,
                32768 + portable::TanhQ31(x) / 65536.0, 1.5)
        << x;
  }
}

}  // namespace
}  // namespace midge
