#include "diagnose/checked/checksum.h"

#include "kernels/compiler.h"

namespace midge {
namespace {

#if defined(__GNUC__)
using Word = uint32_t __attribute__((may_alias));
#else
using Word = uint32_t;
#endif

// Odd, so that multiplying loses nothing.
constexpr uint32_t kFactor = 0x9E3779B1;

// One instruction in Thumb-2. The rotation keeps changes to top bits, such as signs, from
// cancelling.
MIDGE_INLINE uint32_t Mix(uint32_t sum, uint32_t word) { return (sum >> 7 | sum << 25) + word; }

#if MIDGE_HAS_HELIUM
constexpr uint32_t kVectorBlockBytes = 64;

// Four lanes, in which a byte swap does the rotation's work.
uint32_t MixVectors(const Word*& words, uint32_t blocks, uint32_t sum) {
  uint32_t lanes[4];
  __asm__ volatile(
      "vmov.i32 q0, #0\n"
      "1:\n"
      ".rept 2\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vrev32.8 q0, q0\n"
      "vmla.u32 q1, q0, %[factor]\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "vrev32.8 q1, q1\n"
      "vmla.u32 q0, q1, %[factor]\n"
      ".endr\n"
      "subs %[blocks], #1\n"
      "bne 1b\n"
      "vstrw.32 q0, [%[lanes]]\n"
      : [words] "+r"(words), [blocks] "+r"(blocks)
      : [factor] "r"(kFactor), [lanes] "r"(lanes)
      : "q0", "q1", "cc", "memory");
  for (const uint32_t lane : lanes) sum = Mix(sum, lane) * kFactor;
  return sum;
}
#endif

}  // namespace

uint32_t Checksum(const void* data, uint32_t bytes, uint32_t sum) {
  const auto* words = static_cast<const Word*>(data);
#if MIDGE_HAS_HELIUM
  if (bytes >= kVectorBlockBytes) sum = MixVectors(words, bytes / kVectorBlockBytes, sum);
  bytes %= kVectorBlockBytes;
#endif
  const auto mix_four = [](uint32_t before, const Word* four) MIDGE_INLINE_LAMBDA {
    uint32_t a = four[0], b = four[1], c = four[2], d = four[3];
#if defined(__GNUC__)
    // Keeps the loads in a row, where all but the first take one cycle.
    __asm__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
#endif
    return Mix(Mix(Mix(Mix(before, a), b), c), d);
  };
  for (const Word* end = words + bytes / 64 * 16; words != end; words += 16) {
    sum = mix_four(mix_four(sum, words), words + 4) * kFactor;
    sum = mix_four(mix_four(sum, words + 8), words + 12) * kFactor;
  }
  for (const Word* end = words + bytes % 64 / 4; words != end; ++words) {
    sum = Mix(sum, *words) * kFactor;
  }
  const auto* rest = reinterpret_cast<const uint8_t*>(words);
  for (uint32_t i = 0; i < bytes % 4; ++i) sum = Mix(sum, rest[i]) * kFactor;
  return sum;
}

}  // namespace midge
