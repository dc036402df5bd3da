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

static_assert(kGuardBytes == 32);

MIDGE_INLINE void Paint(uint8_t* guard) {
  auto* w = reinterpret_cast<Word*>(guard);
  w[0] = w[1] = w[2] = w[3] = w[4] = w[5] = w[6] = w[7] = kPattern;
}

#if MIDGE_HAS_HELIUM
MIDGE_INLINE bool AreWhole(const uint8_t* first, const uint8_t* second) {
  uint32_t changes = 0;
  __asm__(
      "vldrw.u32 q1, [%[first]]\n"
      "vdup.32 q0, %[pattern]\n"
      "vldrw.u32 q2, [%[first], #16]\n"
      "veor q1, q1, q0\n"
      "vldrw.u32 q3, [%[second]]\n"
      "veor q2, q2, q0\n"
      "vorr q1, q1, q2\n"
      "vldrw.u32 q2, [%[second], #16]\n"
      "veor q3, q3, q0\n"
      "vorr q1, q1, q3\n"
      "veor q2, q2, q0\n"
      "vorr q1, q1, q2\n"
      "vmaxv.u32 %[changes], q1\n"
      : [changes] "+r"(changes)
      : [first] "r"(first), [second] "r"(second), [pattern] "r"(kPattern)
      : "q0", "q1", "q2", "q3", "memory");
  return changes == 0;
}
#else
uint32_t ChangesIn(const uint8_t* guard) {
  const auto* w = reinterpret_cast<const Word*>(guard);
  return (w[0] ^ kPattern) | (w[1] ^ kPattern) | (w[2] ^ kPattern) | (w[3] ^ kPattern) |
         (w[4] ^ kPattern) | (w[5] ^ kPattern) | (w[6] ^ kPattern) | (w[7] ^ kPattern);
}

MIDGE_INLINE bool AreWhole(const uint8_t* first, const uint8_t* second) {
  return (ChangesIn(first) | ChangesIn(second)) == 0;
}
#endif

}  // namespace

void PaintGuards(uint8_t* data, uint32_t bytes) {
  const uint32_t padding = -bytes % 16;
  Paint(data - kGuardBytes);
  Paint(data + bytes + padding);
  if (padding != 0) portable::FillBytes(data + bytes, kPattern, padding);
}

bool GuardsAreIntact(const uint8_t* data, uint32_t bytes) {
  for (; bytes % 16 != 0; ++bytes) {
    if (!IsPainted(data + bytes)) return false;
  }
  return AreWhole(data - kGuardBytes, data + bytes);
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
