#include "diagnose/mpu_ranges.h"

#include "kernels/fixed_point.h"

namespace midge::mpu {
namespace {

constexpr uint32_t kLeastWholeOrder = 5, kLeastOrder = 8;  // Without subregions, and with them.
constexpr uint32_t kSizeShift = 1, kDisabledShift = 8;

uint32_t EighthOf(uint32_t order) { return uint32_t{1} << (order - 3); }
uint32_t Down(uint32_t address, uint32_t grain) { return address & ~(grain - 1); }
uint32_t Up(uint32_t address, uint32_t grain) { return Down(address + grain - 1, grain); }

}  // namespace

uint32_t OrderOf(Range range) {
  const uint32_t bytes = range.bytes();
  const bool needs_no_subregions = ((bytes | range.start) & (bytes - 1)) == 0;
  uint32_t order = needs_no_subregions ? kLeastWholeOrder : kLeastOrder;
  while (order < 32 && (range.start ^ (range.end - 1)) >> order != 0) ++order;
  return order;
}

Range SmallestAround(Range range) {
  const uint32_t eighth = EighthOf(OrderOf(range));
  return {Down(range.start, eighth), Up(range.end, eighth)};
}

Range LargestWithin(Range range) {
  Range best = {range.start, range.start};
  for (uint32_t order = kLeastOrder; EighthOf(order) <= range.bytes() && order < 30; ++order) {
    const uint32_t size = uint32_t{1} << order;
    const uint32_t end = Down(range.end, EighthOf(order));
    const uint32_t start = Up(range.start, EighthOf(order));
    const uint32_t next_region = Down(start, size) + size;
    const Range candidates[] = {{start, Min(end, next_region)},
                                {next_region, Min(end, next_region + size)}};
    for (const Range candidate : candidates) {
      if (candidate.bytes() > best.bytes()) best = candidate;
    }
  }
  return best;
}

uint32_t RoundestIn(Range range) { return Down(range.end - 1, 4 * EighthOf(OrderOf(range))); }

uint32_t ShapeOf(Range range) {
  const uint32_t order = OrderOf(range);
  const uint32_t first = range.start >> (order - 3) & 7;
  const uint32_t enabled = ((uint32_t{1} << (range.bytes() >> (order - 3))) - 1) << first;
  return (~enabled & 0xFF) << kDisabledShift | (order - 1) << kSizeShift;
}

Overlap OverlapOf(uint32_t rbar, uint32_t rasr, Range range) {
  const uint32_t order = Max<uint32_t>((rasr >> kSizeShift & 31) + 1, kLeastWholeOrder);
  const uint32_t eighth = EighthOf(order);
  const uint32_t base = rbar & (0 - 8 * eighth);
  uint32_t covered = 0;
  for (uint32_t i = 0; i < 8; ++i) {
    if (order >= kLeastOrder && (rasr >> (kDisabledShift + i) & 1) != 0) continue;
    // By last bytes, since a region may end at the top of memory.
    const uint32_t first = Max(base + i * eighth, range.start);
    const uint32_t last = Min(base + i * eighth + (eighth - 1), range.end - 1);
    if (first <= last) covered += last - first + 1;
  }
  return covered == 0 ? Overlap::kNone : covered < range.bytes() ? Overlap::kPart : Overlap::kAll;
}

}  // namespace midge::mpu
