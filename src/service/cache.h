// What the input buffers share: their limit, and the calling of cache hooks.
#pragma once

#include "midge/input_buffers.h"

namespace midge::service {

inline constexpr size_t kMaxBufferBytes = size_t{256} << 20;

inline bool IsMultipleOfPowerOfTwo(uintptr_t value, uint32_t power) {
  return power != 0 && (power & (power - 1)) == 0 && (value & (power - 1)) == 0;
}

using CacheHook = void (*midge_cache_hooks::*)(void*, size_t);

// Calls the hook, if there is one, for all lines that hold any of those bytes.
inline void Maintain(const midge_cache_hooks* cache, CacheHook hook, uint8_t* start, size_t bytes) {
  if (cache == nullptr || cache->*hook == nullptr || bytes == 0) return;
  const size_t mask = cache->line_bytes - 1;
  const size_t lead = reinterpret_cast<uintptr_t>(start) & mask;
  (cache->*hook)(start - lead, (lead + bytes + mask) & ~mask);
}

}  // namespace midge::service
