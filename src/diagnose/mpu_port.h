// The MPU's registers, on Armv7-M and on Armv8-M.
#pragma once

#include "diagnose/core.h"
#include "diagnose/mpu_ranges.h"

namespace midge::mpu {

// Armv8-M's regions are exact to 32 bytes, and may not overlap. Armv7-M's may, and the higher
// number wins.
inline constexpr bool kArmV8 = MIDGE_CORTEX_M == 8;
inline constexpr bool kHasStackLimit = kArmV8 && !MIDGE_HAS_THUMB1;
inline constexpr uint32_t kGrain = 32;

// Armv8-M cannot forbid privileged reads, so there kNone is kRead. None of them may execute.
enum class Access : uint8_t { kNone, kRead, kReadWrite };

// A bit for each region that the core has.
uint32_t PresentRegions();
bool IsPrivileged();

// What a region needs to keep the memory's caching and owner as they are. False if a region that is
// not one of `own` is in the way.
bool FindAttributes(Range range, uint32_t own, uint32_t& attributes);

// A range with no bytes turns the region off. Mask interrupts round these, and then Commit.
void SetRegion(uint32_t number, Range range, Access access, uint32_t attributes);
void Commit();

// Of the stack in use. Returns the limit that it had.
uint32_t SwapStackLimit(uint32_t limit);

}  // namespace midge::mpu
