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

// The bits that differ in a whole guard.
uint32_t ChangesIn(const uint8_t* guard) {
  static_assert(kGuardBytes == 32);
  const auto* w = reinterpret_cast<const Word*>(guard);
  return (w[0] ^ kPattern) | (w[1] ^ kPattern) | (w[2] ^ kPattern) | (w[3] ^ kPattern) |
         (w[4] ^ kPattern) | (w[5] ^ kPattern) | (w[6] ^ kPattern) | (w[7] ^ kPattern);
}

}  // namespace

void PaintGuards(Guarded buffer) {
  portable::FillBytes(buffer.data - kGuardBytes, kPattern, kGuardBytes);
  portable::FillBytes(buffer.data + buffer.bytes, kPattern, buffer.GuardBytes(true));
}

bool GuardsAreIntact(Guarded buffer) {
  const uint8_t* end = buffer.data + buffer.bytes;
  for (; reinterpret_cast<uintptr_t>(end) % 16 != 0; ++end) {
    if (!IsPainted(end)) return false;
  }
  return (ChangesIn(buffer.data - kGuardBytes) | ChangesIn(end)) == 0;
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
