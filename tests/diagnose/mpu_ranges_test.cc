#include "diagnose/mpu_ranges.h"

#include <gtest/gtest.h>

#include <random>

namespace midge::mpu {
namespace {

uint32_t BaseOf(Range range) { return range.start >> OrderOf(range) << OrderOf(range); }

// As the Armv7-M manual's pseudocode has it.
bool Hits(uint32_t base, uint32_t rasr, uint32_t address) {
  const uint32_t order = (rasr >> 1 & 31) + 1;
  return address >> order == base >> order && (rasr >> (8 + (address >> (order - 3) & 7)) & 1) == 0;
}

void ExpectExactRegion(Range range) {
  const uint32_t base = BaseOf(range), rasr = ShapeOf(range);
  for (uint32_t address = base - 64; address < base + (1U << OrderOf(range)) + 64; address += 32) {
    ASSERT_EQ(Hits(base, rasr, address), address >= range.start && address < range.end);
  }
  EXPECT_EQ(OverlapOf(base, rasr, range), Overlap::kAll);
  EXPECT_EQ(OverlapOf(base, rasr, {range.start, range.end + 1}), Overlap::kPart);
  EXPECT_EQ(OverlapOf(base, rasr, {range.end, range.end + 4096}), Overlap::kNone);
}

TEST(MpuRanges, AreRoundedToWhatARegionCovers) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const uint32_t start = 0x20001000 + random() % 512 * 32;
    const Range range = {start, static_cast<uint32_t>(start + (1 + random() % 300) * 32)};
    const Range inner = LargestWithin(range), outer = SmallestAround(range);
    ASSERT_TRUE(outer.start <= range.start && range.start <= inner.start);
    ASSERT_TRUE(inner.end <= range.end && range.end <= outer.end);
    ASSERT_GE(3 * inner.bytes(), range.bytes());
    ExpectExactRegion(inner);
    ExpectExactRegion(outer);
  }
}

TEST(MpuRanges, SplitMemoryThatLiesAcrossARoundAddress) {
  EXPECT_EQ(RoundestIn({0x1FFFF000, 0x20003000}), 0x20000000U);
}

TEST(MpuRanges, SeeTheHolesInABackgroundRegion) {
  constexpr uint32_t kAllButCodeSramAndSystem = 0x87 << 8 | 31 << 1;
  EXPECT_EQ(OverlapOf(0, kAllButCodeSramAndSystem, {0x20000000, 0x20001000}), Overlap::kNone);
  EXPECT_EQ(OverlapOf(0, kAllButCodeSramAndSystem, {0x60000000, 0x60001000}), Overlap::kAll);
}

}  // namespace
}  // namespace midge::mpu
