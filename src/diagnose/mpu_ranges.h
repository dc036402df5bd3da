// What one region of an Armv7-M MPU can cover: consecutive eighths of an aligned power of two.
#pragma once

#include <stdint.h>

namespace midge::mpu {

struct Range {
  [[nodiscard]] uint32_t bytes() const { return end > start ? end - start : 0; }

  uint32_t start;
  uint32_t end;
};

// The size, as a power of two, of the smallest region that can be cut to hold the range.
uint32_t OrderOf(Range range);

Range SmallestAround(Range range);
// It has no bytes if nothing fits.
Range LargestWithin(Range range);

// The address inside the range that is a multiple of the highest power of two.
uint32_t RoundestIn(Range range);

// The size and subregion fields of RASR, for a range that the functions above gave.
uint32_t ShapeOf(Range range);

enum class Overlap : uint8_t { kNone, kPart, kAll };

// How much of the range an enabled region covers.
Overlap OverlapOf(uint32_t rbar, uint32_t rasr, Range range);

}  // namespace midge::mpu
