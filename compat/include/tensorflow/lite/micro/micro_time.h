#pragma once

#include <stdint.h>

namespace tflite {

// A port may define these. The library's own are weak: they use clock() where there is an
// operating system, and otherwise give 0.
uint32_t ticks_per_second();
uint32_t GetCurrentTimeTicks();

inline uint32_t TicksToMs(int32_t ticks) {
  const uint32_t rate = ticks_per_second();
  const uint64_t scaled = uint64_t{static_cast<uint32_t>(ticks)} * 1000;
  return rate == 0 ? 0 : static_cast<uint32_t>(scaled / rate);
}

}  // namespace tflite
