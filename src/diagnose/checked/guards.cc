#include "diagnose/checked/guards.h"

#include "kernels/portable/copy.h"

namespace midge {
namespace {

#if defined(__GNUC__)
using Word = uint32_t __attribute__((may_alias));
#else
using Word = uint32_t;
#endif

// Four different bytes, so that no memset can pass for it.
constexpr uint32_t kPattern = 0xC7D9E3B5;

bool IsPainted(const uint8_t* byte) {
  return *byte == static_cast<uint8_t>(kPattern >> (reinterpret_cast<uintptr_t>(byte) % 4 * 8));
}

// `end` is aligned.
bool IsPainted(const uint8_t* start, const uint8_t* end) {
  for (; reinterpret_cast<uintptr_t>(start) % 4 != 0; ++start) {
    if (!IsPainted(start)) return false;
  }
  for (; start != end; start += 4) {
    if (*reinterpret_cast<const Word*>(start) != kPattern) return false;
  }
  return true;
}

}  // namespace

void PaintGuards(Guarded buffer) {
  portable::FillBytes(buffer.data - kGuardBytes, kPattern, kGuardBytes);
  portable::FillBytes(buffer.data + buffer.bytes, kPattern, buffer.GuardBytes(true));
}

bool GuardsAreIntact(Guarded buffer) {
  const uint8_t* end = buffer.data + buffer.bytes;
  return IsPainted(buffer.data - kGuardBytes, buffer.data) &&
         IsPainted(end, end + buffer.GuardBytes(true));
}

Breach FindBreach(Guarded buffer, bool past) {
  Breach breach = {0, 0};
  for (uint32_t distance = 1; distance <= buffer.GuardBytes(past); ++distance) {
    if (IsPainted(past ? buffer.data + buffer.bytes + distance - 1 : buffer.data - distance)) {
      continue;
    }
    if (breach.nearest == 0) breach.nearest = distance;
    breach.furthest = distance;
  }
  return breach;
}

}  // namespace midge
