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

[[maybe_unused]] MIDGE_INLINE uint32_t MixFour(uint32_t sum, const Word* words) {
#if defined(__GNUC__) && defined(__thumb2__)
  // In a row, all loads but the first take one cycle. GCC would spread them out.
  uint32_t a, b, c, d;
  __asm__("ldr %0, %4\n ldr %1, %5\n ldr %2, %6\n ldr %3, %7"
          : "=&r"(a), "=&r"(b), "=&r"(c), "=r"(d)
          : "m"(words[0]), "m"(words[1]), "m"(words[2]), "m"(words[3]));
#else
  const uint32_t a = words[0], b = words[1], c = words[2], d = words[3];
#endif
  return Mix(Mix(Mix(Mix(sum, a), b), c), d);
}

#if MIDGE_HAS_HELIUM
constexpr uint32_t kBlockBytes = 16;

// Sums 64-bit products, with another factor for each word of six vectors, and as fast as they can
// be loaded. A turn fills two sums, so that one scalar instruction makes the order of turns count.
MIDGE_INLINE uint32_t MixBlocks(const Word*& words, uint32_t blocks, uint32_t sum) {
  static constexpr uint32_t kFactors[24] = {
      0xB7E15163, 0x8AED2A6B, 0xBF715881, 0x9CF4F3C7, 0x62E7160F, 0x38B4DA57,
      0xA784D905, 0x5190CFEF, 0x324E7739, 0x926CFBE5, 0xF4BF8D8D, 0x8C31D763,
      0xDA06C80B, 0xBB1185EB, 0x4F7C7B57, 0x57F59585, 0x90CFD47D, 0x7C19BB43,
      0x158D9555, 0xF7B46BCF, 0xD55C4D79, 0xFD5F24D7, 0x613C31C3, 0x839A2DDF};
  const uint32_t turns = blocks / 12, rest = blocks % 12;
  const Word* at = words;
  words += 4 * blocks;
  // The instruction takes an even and an odd register.
  register uint32_t low __asm__("r2") = sum;
  register uint32_t high __asm__("r3") = 0;
  // It first brings the count of turns, because -O0 has no register to spare.
  register uint32_t other_low __asm__("r4") = turns;
  register uint32_t other_high __asm__("r5") = 0;
  __asm__ volatile(
      "vldrw.u32 q2, [%[factors]]\n"
      "wls lr, r4, 2f\n"
      "vldrw.u32 q3, [%[factors], #16]\n"
      "vldrw.u32 q4, [%[factors], #32]\n"
      "vldrw.u32 q5, [%[factors], #48]\n"
      "vldrw.u32 q6, [%[factors], #64]\n"
      "vldrw.u32 q7, [%[factors], #80]\n"
      "vmov.i32 q0, #0\n"
      "1:\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vmlaldava.u32 r4, r5, q0, q7\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "add r2, r4, r2, ror #7\n"
      "vmlaldava.u32 r2, r3, q1, q2\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vmlaldava.u32 r2, r3, q0, q3\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "vmlaldava.u32 r2, r3, q1, q4\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vmlaldava.u32 r2, r3, q0, q5\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "vmlaldava.u32 r2, r3, q1, q6\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vmlaldava.u32 r2, r3, q0, q7\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "vmlaldava.u32 r4, r5, q1, q2\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vmlaldava.u32 r4, r5, q0, q3\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "vmlaldava.u32 r4, r5, q1, q4\n"
      "vldrw.u32 q1, [%[words]], #16\n"
      "vmlaldava.u32 r4, r5, q0, q5\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "vmlaldava.u32 r4, r5, q1, q6\n"
      "le lr, 1b\n"
      "vmlaldava.u32 r4, r5, q0, q7\n"
      "add r2, r4, r2, ror #7\n"
      "2:\n"
      "wls lr, %[rest], 4f\n"
      "3:\n"
      "vldrw.u32 q0, [%[words]], #16\n"
      "ror r2, r2, #7\n"
      "vmlaldava.u32 r2, r3, q0, q2\n"
      "le lr, 3b\n"
      "4:\n"
      : [words] "+&r"(at), "+&r"(low), "+&r"(high), "+&r"(other_low), "+&r"(other_high)
      : [rest] "r"(rest), [factors] "r"(kFactors)
      : "lr", "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "memory");
  return low + Mix(high, other_high) * kFactor;
}
#else
constexpr uint32_t kBlockBytes = 64;

MIDGE_INLINE uint32_t MixBlocks(const Word*& words, uint32_t blocks, uint32_t sum) {
  do {
    sum = MixFour(MixFour(sum, words), words + 4) * kFactor;
    sum = MixFour(MixFour(sum, words + 8), words + 12) * kFactor;
    words += 16;
  } while (--blocks != 0);
  return sum;
}
#endif

}  // namespace

uint32_t Checksum(const void* data, uint32_t bytes, uint32_t sum) {
  const auto* words = static_cast<const Word*>(data);
  if (bytes >= kBlockBytes) sum = MixBlocks(words, bytes / kBlockBytes, sum);
  if (bytes % kBlockBytes == 0) return sum;
  for (const Word* end = words + bytes % kBlockBytes / 4; words != end; ++words) {
    sum = Mix(sum, *words) * kFactor;
  }
  const auto* rest = reinterpret_cast<const uint8_t*>(words);
  for (uint32_t i = 0; i < bytes % 4; ++i) sum = Mix(sum, rest[i]) * kFactor;
  return sum;
}

}  // namespace midge
