// Three vectors times a filter, two units at a time: 27 cycles for 24 products.
#include "kernels/dsp/product.h"

namespace midge::dsp {

// Where the count of units is odd, the last pass goes back over one.
#if MIDGE_DSP_ASM

// r0 columns   r1 the first unit's row   r2, r3, r4 inputs   r5, r6 the two rows' words
// r8, r9, r10 the first unit's sums   r11, r12, lr the second's
// clang-format off
#define MIDGE_INPUTS(offset)            \
  "ldr r2, [r0, #" offset "]\n"         \
  "ldr r3, [r0, #" offset " + 4]\n"     \
  "ldr r4, [r0, #" offset " + 8]\n"
#define MIDGE_SUMS(weights, a, b, c)           \
  "smlad " a ", r2, " weights ", " a "\n"      \
  "smlad " b ", r3, " weights ", " b "\n"      \
  "smlad " c ", r4, " weights ", " c "\n"
#define MIDGE_ODD_SUMS                 \
  "sxtb16 r5, r5, ror #8\n"            \
  MIDGE_SUMS("r5", "r8", "r9", "r10")  \
  "sxtb16 r6, r6, ror #8\n"            \
  MIDGE_SUMS("r6", "r11", "r12", "lr")
#define MIDGE_WORD(offset, loop_test)  \
  "ldr r6, [sp, #20]\n"                \
  MIDGE_INPUTS(offset)                 \
  "ldr r6, [r1, r6]\n"                 \
  "ldr r5, [r1], #4\n"                 \
  "sxtb16 r7, r5\n"                    \
  MIDGE_SUMS("r7", "r8", "r9", "r10")  \
  "sxtb16 r7, r6\n"                    \
  MIDGE_SUMS("r7", "r11", "r12", "lr") \
  MIDGE_INPUTS(offset " + 12")         \
  loop_test                            \
  MIDGE_ODD_SUMS
#define MIDGE_REQUANTIZE(sum, fraction, power)        \
  "smmlar " sum ", " sum ", " fraction ", " sum "\n"  \
  "add " sum ", " sum ", " sum ", asr #31\n"          \
  "smmlsr " sum ", " sum ", " power ", r4\n"          \
  "ssat " sum ", #8, " sum "\n"

// The frame: 0 output, 4 bias, 8 the last pass's output, 12 output_pitch, 16 bias_step, 20 depth,
// 24 scales, 28 scale_step, 32 output_zero_point, 36 columns, 40 the loop's last r0, 44 the head's
// bytes, 48 the words that the loop's first turn skips.
__attribute__((naked, noinline)) void MultiplyThree(const Product& /*product*/) {
  __asm__(
      "push {r4-r11, lr}\n"
      "ldm r0, {r0, r2-r11}\n"
      "mov r1, r11\n"
      "add r3, r0\n"
      "subs r3, #2\n"
      "sub lr, r6, #1\n"
      "lsr lr, lr, #2\n"
      "sub r12, r6, lr, lsl #2\n"
      "add r11, r10, lr, lsl #4\n"
      "add r11, r11, lr, lsl #3\n"
      "rsbs lr, lr, #0\n"
      "ite ne\n"
      "andne lr, lr, #3\n"
      "moveq lr, #4\n"
      "push {r0, r2-r12, lr}\n"
      "1:\n"  // r2 bias, r5 bias_step, r6 depth
      "ldr r0, [sp, #36]\n"
      "ldr r10, [r2]\n"
      "ldr lr, [r2, r5]\n"
      MIDGE_INPUTS("0")
      "ldr r5, [r1]\n"
      "ldr r6, [r1, r6]\n"
      "sxtb16 r7, r5\n"
      "smlad r8, r2, r7, r10\n"
      "smlad r9, r3, r7, r10\n"
      "smlad r10, r4, r7, r10\n"
      "sxtb16 r7, r6\n"
      "smlad r11, r2, r7, lr\n"
      "smlad r12, r3, r7, lr\n"
      "smlad lr, r4, r7, lr\n"
      MIDGE_INPUTS("12")
      "ldr r7, [sp, #44]\n"
      "add r1, r7\n"
      MIDGE_ODD_SUMS
      "ldr r7, [sp, #48]\n"
      "sub r0, r0, r7, lsl #4\n"
      "sub r0, r0, r7, lsl #3\n"
      "tbb [pc, r7]\n"
      "2: .byte (3f - 2b) / 2, (4f - 2b) / 2, (5f - 2b) / 2, (6f - 2b) / 2, (7f - 2b) / 2, 0\n"
      "3:\n" MIDGE_WORD("24", "")
      "4:\n" MIDGE_WORD("48", "")
      "5:\n" MIDGE_WORD("72", "")
      "6:\n" MIDGE_WORD("96", "ldr r7, [sp, #40]\n adds r0, #96\n cmp r0, r7\n")
      "bne 3b\n"
      "7:\n"
      "ldr r0, [sp, #24]\n"
      "ldr r7, [sp, #28]\n"
      "ldr r4, [sp, #32]\n"
      "ldr r2, [r0]\n"
      "ldr r3, [r0, #4]\n"
      "ldr r5, [r0, #8]\n"
      "ldr r6, [r0, #12]\n"
      "add r0, r0, r7, lsl #1\n"
      "str r0, [sp, #24]\n"
      MIDGE_REQUANTIZE("r8", "r2", "r3")
      MIDGE_REQUANTIZE("r9", "r2", "r3")
      MIDGE_REQUANTIZE("r10", "r2", "r3")
      MIDGE_REQUANTIZE("r11", "r5", "r6")
      MIDGE_REQUANTIZE("r12", "r5", "r6")
      MIDGE_REQUANTIZE("lr", "r5", "r6")
      "ldm sp, {r0, r2-r6}\n"
      "adds r7, r0, r4\n"
      "add r4, r7\n"
      "strb r8, [r0]\n"
      "strb r11, [r0, #1]\n"
      "strb r9, [r7]\n"
      "strb r12, [r7, #1]\n"
      "strb r10, [r4]\n"
      "strb lr, [r4, #1]\n"
      "adds r0, #2\n"
      "add r2, r2, r5, lsl #1\n"
      "add r1, r6\n"
      "8:\n"
      "str r0, [sp]\n"
      "str r2, [sp, #4]\n"
      "subs r7, r0, r3\n"
      "bls 1b\n"
      "cmp r7, #2\n"
      "beq 9f\n"
      "ldr r4, [sp, #24]\n"  // Go back by one unit.
      "ldr r7, [sp, #28]\n"
      "subs r4, r4, r7\n"
      "str r4, [sp, #24]\n"
      "subs r0, #1\n"
      "subs r1, r1, r6\n"
      "subs r2, r2, r5\n"
      "b 8b\n"
      "9:\n"
      "add sp, #52\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on
#undef MIDGE_INPUTS
#undef MIDGE_SUMS
#undef MIDGE_ODD_SUMS
#undef MIDGE_WORD
#undef MIDGE_REQUANTIZE

#else

void MultiplyThree(const Product& product) {
  const uint32_t depth = product.depth;
  for (uint32_t next = 0; next < product.units; next += 2) {
    const uint32_t unit = next + 2 <= product.units ? next : next - 1;
    const int32_t* bias = AddBytes(product.bias, unit * product.bias_step);
    const int32_t next_bias = *AddBytes(bias, product.bias_step);
    int32_t sums[2][3] = {{*bias, *bias, *bias}, {next_bias, next_bias, next_bias}};
    const auto* columns = static_cast<const int32_t*>(product.input);
    const auto add = [&](uint32_t row, int32_t weights) MIDGE_INLINE_LAMBDA {
      sums[row][0] = Smlad(columns[0], weights, sums[row][0]);
      sums[row][1] = Smlad(columns[1], weights, sums[row][1]);
      sums[row][2] = Smlad(columns[2], weights, sums[row][2]);
    };
    const int8_t* weights = product.weights + unit * depth;
    for (uint32_t i = 0, step = HeadBytes(depth); i < depth; i += step, step = 4) {
      const int32_t first = LoadWord(weights + i);
      const int32_t second = LoadWord(weights + depth + i);
      add(0, Sxtb16(first));
      add(1, Sxtb16(second));
      columns += 3;
      add(0, Sxtb16Ror8(first));
      add(1, Sxtb16Ror8(second));
      columns += 3;
    }
    const FastScale* scales = AddBytes(product.scales, unit * product.scale_step);
    const auto store = [&](uint32_t row, uint32_t vector) MIDGE_INLINE_LAMBDA {
      product.output[vector * product.output_pitch + unit + row] = static_cast<int8_t>(
          Requantize(sums[row][vector], scales[row], product.output_zero_point));
    };
    // With no loop over them, the sums can stay in registers.
    store(0, 0), store(0, 1), store(0, 2);
    store(1, 0), store(1, 1), store(1, 2);
  }
}

#endif

}  // namespace midge::dsp
