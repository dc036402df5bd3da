#include "kernels/fixed_point.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace midge {
namespace {

// Each pair of halves at which a partial product could overflow, and random words.
std::vector<int32_t> Words() {
  const uint32_t halves[] = {0, 1, 0x3FFF, 0x4000, 0x7FFF, 0x8000, 0x8001, 0xFFFF};
  std::vector<int32_t> words;
  std::mt19937 random(1);
  for (const uint32_t high : halves) {
    for (const uint32_t low : halves) words.push_back(static_cast<int32_t>(high << 16 | low));
  }
  while (words.size() < 500) words.push_back(static_cast<int32_t>(random()));
  return words;
}

TEST(MultiplyQ31ByHalves, EqualsTheWideProduct) {
  const std::vector<int32_t> words = Words();
  for (const int32_t a : words) {
    for (const int32_t b : words) {
      ASSERT_EQ(MultiplyQ31ByHalves(a, b), static_cast<int32_t>((int64_t{a} * b + (1 << 30)) >> 31))
          << a << " * " << b;
    }
  }
}

TEST(MultiplyByHalves, EqualsTheWideProduct) {
  const std::vector<int32_t> words = Words();
  for (const int32_t a : words) {
    for (const int32_t b : words) {
      const uint64_t value = uint64_t{static_cast<uint32_t>(b)} << 32 | static_cast<uint32_t>(a);
      const auto multiplier = static_cast<int16_t>(b);
      ASSERT_EQ(MultiplyByHalves(value, multiplier), value * static_cast<uint64_t>(multiplier))
          << value << " * " << multiplier;
    }
  }
}

}  // namespace
}  // namespace midge
