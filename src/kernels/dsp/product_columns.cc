// Lays three vectors out for MultiplyThree. A word that spans two rows is merged from two loads, so
// that the windows of an image of few channels need no copy.
#include "kernels/dsp/product.h"

namespace midge::dsp {

#if MIDGE_DSP_ASM

// r0 columns   r1, r2, r3 the vectors   r4, r5, r6 their words   r8 minus the zero point, twice
// r9 bytes left in the row   r10 row_bytes   r11 rows left   r12 the gaps
// clang-format off
#define MIDGE_SPLIT_AT(bytes) /* SEL then takes its first operand from that byte on. */ \
  "lsl r7, " bytes ", #3\n"   \
  "mov lr, #-1\n"             \
  "lsl lr, lr, r7\n"          \
  "uadd8 lr, lr, lr\n"
#define MIDGE_MERGE(word, vector)             \
  "ldr lr, [" vector ", " word "]\n"          \
  "ldr r7, [" vector "], #4\n"                \
  "add " vector ", " word "\n"                \
  "sel " word ", lr, r7\n"

__attribute__((naked, noinline)) void ExpandColumns(int32_t* /*columns*/,
                                                    const ThreeVectors& /*vectors*/) {
  __asm__(
      "push {r4-r11, lr}\n"
      "mov r12, r1\n"
      "ldm r12!, {r1-r4, r10, r11}\n"
      "rsb r8, r4, #0\n"
      "pkhbt r8, r8, r8, lsl #16\n"
      "mul r5, r10, r11\n"
      "ands r5, r5, #3\n"
      "sub r9, r10, r5\n"
      "bne 5f\n"
      "b 3f\n"
      "1:\n"
      "ldr r4, [r1], #4\n"
      "ldr r5, [r2], #4\n"
      "ldr r6, [r3], #4\n"
      "2:\n"
      "sxtab16 r7, r8, r5\n"
      "str r7, [r0, #4]\n"
      "sxtab16 r7, r8, r6\n"
      "str r7, [r0, #8]\n"
      "sxtab16 r7, r8, r4\n"
      "sxtab16 r4, r8, r4, ror #8\n"
      "str r4, [r0, #12]\n"
      "sxtab16 r5, r8, r5, ror #8\n"
      "str r5, [r0, #16]\n"
      "sxtab16 r6, r8, r6, ror #8\n"
      "str r6, [r0, #20]\n"
      "str r7, [r0], #24\n"
      "3:\n"
      "subs r9, #4\n"
      "bpl 1b\n"
      "subs r11, #1\n"
      "it eq\n"
      "popeq {r4-r11, pc}\n"
      "ldm r12, {r4-r6}\n"
      "adds r7, r9, #4\n"
      "beq 4f\n"
      MIDGE_SPLIT_AT("r7")
      MIDGE_MERGE("r4", "r1") MIDGE_MERGE("r5", "r2") MIDGE_MERGE("r6", "r3")
      "add r9, r10\n"
      "b 2b\n"
      "4:\n"  // The row ended with a whole word.
      "add r1, r4\n"
      "add r2, r5\n"
      "add r3, r6\n"
      "mov r9, r10\n"
      "b 3b\n"
      "5:\n"  // The head, of r5 bytes.
      MIDGE_SPLIT_AT("r5")
      "uxtb r4, r4\n"
      "mov r7, #0x01010101\n"
      "muls r7, r4, r7\n"
      "mov lr, r5\n"
      "ldr r4, [r1]\n"
      "ldr r5, [r2]\n"
      "ldr r6, [r3]\n"
      "add r1, lr\n"
      "add r2, lr\n"
      "add r3, lr\n"
      "sel r4, r7, r4\n"
      "sel r5, r7, r5\n"
      "sel r6, r7, r6\n"
      "b 2b\n");
}
// clang-format on

#else

void ExpandColumns(int32_t* columns, const ThreeVectors& vectors) {
  const int32_t offsets = BothHalves(-vectors.zero_point);
  const uint32_t depth = vectors.rows * vectors.row_bytes;
  for (uint32_t vector = 0; vector < 3; ++vector) {
    const int8_t* values = vectors.starts[vector];
    const uint32_t gap = vectors.gaps[vector];
    int32_t* column = columns + vector;
    uint32_t left = vectors.row_bytes;
    uint32_t word_index = 0;
    const auto store = [&](int32_t word, uint32_t bytes) MIDGE_INLINE_LAMBDA {
      column[6 * word_index] = Sxtab16(offsets, word);
      column[6 * word_index + 3] = Sxtab16Ror8(offsets, word);
      ++word_index;
      values += bytes;
      left -= bytes;
    };
    if (depth % 4 != 0) store(LoadHead(values, depth, vectors.zero_point), depth % 4);
    for (uint32_t rows = vectors.rows;;) {
      while (left >= 4) store(LoadWord(values), 4);
      if (--rows == 0) break;
      const int8_t* rest = values;
      const int32_t later = Signed(UINT32_MAX << 8 * left);
      const bool spans = left != 0;
      values += gap;
      left += vectors.row_bytes;
      if (spans) store((LoadWord(rest) & ~later) | (LoadWord(values) & later), 4);
    }
  }
}

#endif

}  // namespace midge::dsp
