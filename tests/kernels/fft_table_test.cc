#include "kernels/portable/fft_table.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

namespace midge::portable {
namespace {

template <typename T>
T Quantized(double real) {
  return static_cast<T>(std::floor(0.5 + std::numeric_limits<T>::max() * real));
}

// How many roots differ from what TFLM gets from this host's libm.
template <typename T>
int WrongRoots(uint32_t length, FftDirection direction) {
  std::vector<uint32_t> memory(FftTable<T>::Bytes(length) / 4 + 1);
  FftTable<T>::Fill(memory.data(), length, direction);
  const FftTable<T> table(memory.data(), length);
  const double half_turn = direction == FftDirection::kInverse ? M_PI : -M_PI;
  const auto differs = [](Complex<T> root, double angle) {
    return root.re != Quantized<T>(std::cos(angle)) || root.im != Quantized<T>(std::sin(angle));
  };
  const uint32_t points = table.points();
  int wrong = 0;
  for (uint32_t i = 0; i < points; ++i) {
    wrong += differs(table.twiddles()[i], 2 * half_turn * i / points);
  }
  for (uint32_t i = 0; i < points / 2; ++i) {
    wrong += differs(table.splitters()[i], half_turn * ((i + 1.0) / points + 0.5));
  }
  return wrong;
}

// Multiples of 3 have roots that fall on a rounding tie.
TEST(FftTable, EveryLengthHasTheRootsThatLibmGives) {
  int lengths = 0;
  for (uint32_t length = 0; length <= kMaxFftLength; ++length) {
    if (!IsFftLength(length)) continue;
    ++lengths;
    for (const FftDirection direction : {FftDirection::kForward, FftDirection::kInverse}) {
      EXPECT_EQ(WrongRoots<int16_t>(length, direction), 0) << length;
      EXPECT_EQ(WrongRoots<int32_t>(length, direction), 0) << length;
    }
  }
  EXPECT_EQ(lengths, 240);
}

TEST(FftTable, LengthsAreEvenWithSmallFactors) {
  for (const uint32_t length : {2U, 6U, 400U, 480U, 512U}) EXPECT_TRUE(IsFftLength(length));
  for (const uint32_t length : {0U, 1U, 15U, 14U, 70U, 2 * kMaxFftLength}) {
    EXPECT_FALSE(IsFftLength(length)) << length;
  }
}

}  // namespace
}  // namespace midge::portable
