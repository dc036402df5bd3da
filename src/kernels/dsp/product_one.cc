// One vector times a filter: the dense layer, and the pixels that a block of three leaves over.
#include "kernels/dsp/product.h"

namespace midge::dsp {
namespace {

constexpr int32_t kNoBias = 0;

MIDGE_INLINE int32_t AddWord(int32_t sum, int32_t weights, int32_t even, int32_t odd) {
  return Smlad(Sxtb16Ror8(weights), odd, Smlad(Sxtb16(weights), even, sum));
}

MIDGE_NOINLINE void MultiplyUnitByUnit(const Product& product) {
  const int32_t offsets = BothHalves(-product.input_zero_point);
  const int8_t* weights = product.weights;
  const int32_t* bias = product.bias;
  const FastScale* scale = product.scales;
  int8_t* output = product.output;
  const int8_t* const end = output + product.units;
  do {
    const auto* input = static_cast<const int8_t*>(product.input);
    int32_t sum = *bias;
    uint32_t left = product.depth;
    for (; left % 4 != 0; --left) sum = Smlabb(*input++ + offsets, *weights++, sum);
    for (; left != 0; left -= 4, input += 4, weights += 4) {
      const int32_t values = LoadWord(input);
      sum = AddWord(sum, LoadWord(weights), Sxtab16(offsets, values), Sxtab16Ror8(offsets, values));
    }
    *output++ = static_cast<int8_t>(Requantize(sum, *scale, product.output_zero_point));
    bias = AddBytes(bias, product.bias_step);
    scale = AddBytes(scale, product.scale_step);
  } while (output != end);
}

// MultiplyFourUnits needs a depth and a count of at least 4. Where the count is no multiple of 4,
// its last pass goes back over some units.
#if MIDGE_DSP_ASM

// r0 input   r1, r2 rows 0 and 2   r3 depth   r4, r5 even and odd inputs   r6, r7 two rows' words
// r9 minus the zero point, twice   r10, r11, r12, lr sums
// clang-format off
#define MIDGE_TWO_ROWS(first, second) \
  "sxtb16 r8, r6\n"                   \
  "sxtb16 r6, r6, ror #8\n"           \
  "smlad " first ", r8, r4, " first "\n"    \
  "smlad " first ", r6, r5, " first "\n"    \
  "sxtb16 r8, r7\n"                   \
  "sxtb16 r7, r7, ror #8\n"           \
  "smlad " second ", r8, r4, " second "\n"  \
  "smlad " second ", r7, r5, " second "\n"
#define MIDGE_WORD(offset, loop_test) \
  "ldr r5, [r0, #" offset "]\n"       \
  "ldr r7, [r1, r3]\n"                \
  "ldr r6, [r1], #4\n"                \
  "sxtab16 r4, r9, r5\n"              \
  "sxtab16 r5, r9, r5, ror #8\n"      \
  MIDGE_TWO_ROWS("r10", "r11")        \
  "ldr r7, [r2, r3]\n"                \
  "ldr r6, [r2], #4\n"                \
  loop_test                           \
  MIDGE_TWO_ROWS("r12", "lr")
#define MIDGE_REQUANTIZE(sum)               \
  "ldr r4, [r0]\n"                          \
  "ldr r5, [r0, #4]\n"                      \
  "add r0, r8\n"                            \
  "smmlar " sum ", " sum ", r4, " sum "\n"  \
  "add " sum ", " sum ", " sum ", asr #31\n" \
  "smmlsr " sum ", " sum ", r5, r6\n"       \
  "ssat " sum ", #8, " sum "\n"

// The frame: 0 output, 4 bias, 8 the last pass's output, 12 r9, 16 bias_step, 20 depth, 24 scales,
// 28 scale_step, 32 output_zero_point, 36 and 40 the loop's first and last r0, 44 the head's bytes,
// 48 the words that its first turn skips, 52 head_even, 56 head_odd.
__attribute__((naked, noinline)) void MultiplyFourUnits(const Product& /*product*/,
                                                        int32_t /*head_even*/,
                                                        int32_t /*head_odd*/) {
  __asm__(
      "push {r1, r2, r4-r11, lr}\n"
      "ldm r0, {r0, r2-r12}\n"
      "mov r1, r11\n"
      "add r3, r0\n"
      "subs r3, #4\n"
      "rsb r4, r12, #0\n"
      "pkhbt r4, r4, r4, lsl #16\n"
      "sub lr, r6, #1\n"
      "lsr lr, lr, #2\n"
      "sub r12, r6, lr, lsl #2\n"
      "add r11, r10, r6\n"
      "add r10, r12\n"
      "rsbs lr, lr, #0\n"
      "ite ne\n"
      "andne lr, lr, #3\n"
      "moveq lr, #4\n"
      "sub r10, r10, lr, lsl #2\n"
      "push {r0, r2-r12, lr}\n"
      "mov r9, r4\n"
      "mov r3, r6\n"
      "mov r4, r2\n"
      "mov r7, r5\n"
      "1:\n"  // r4 bias, r7 bias_step
      "add r5, r4, r7, lsl #1\n"
      "add r2, r1, r3, lsl #1\n"
      "ldr r10, [r4]\n"
      "ldr r11, [r4, r7]\n"
      "ldr r12, [r5]\n"
      "ldr lr, [r5, r7]\n"
      "ldr r0, [sp, #44]\n"
      "ldr r4, [sp, #52]\n"
      "ldr r5, [sp, #56]\n"
      "ldr r6, [r1]\n"
      "ldr r7, [r1, r3]\n"
      "add r1, r0\n"
      MIDGE_TWO_ROWS("r10", "r11")
      "ldr r6, [r2]\n"
      "ldr r7, [r2, r3]\n"
      "add r2, r0\n"
      MIDGE_TWO_ROWS("r12", "lr")
      "ldr r8, [sp, #48]\n"
      "ldr r0, [sp, #36]\n"
      "tbb [pc, r8]\n"
      "2: .byte (3f - 2b) / 2, (4f - 2b) / 2, (5f - 2b) / 2, (6f - 2b) / 2, (7f - 2b) / 2, 0\n"
      "3:\n" MIDGE_WORD("0", "")
      "4:\n" MIDGE_WORD("4", "")
      "5:\n" MIDGE_WORD("8", "")
      "6:\n" MIDGE_WORD("12", "ldr r8, [sp, #40]\n adds r0, #16\n cmp r0, r8\n")
      "bne 3b\n"
      "7:\n"
      "ldr r0, [sp, #24]\n"
      "ldr r8, [sp, #28]\n"
      "ldr r6, [sp, #32]\n"
      MIDGE_REQUANTIZE("r10") MIDGE_REQUANTIZE("r11") MIDGE_REQUANTIZE("r12") MIDGE_REQUANTIZE("lr")
      "adds r1, r2, r3\n"
      "ldr r2, [sp]\n"
      "ldr r4, [sp, #4]\n"
      "ldr r5, [sp, #8]\n"
      "ldr r7, [sp, #16]\n"
      "strb r10, [r2]\n"
      "strb r11, [r2, #1]\n"
      "strb r12, [r2, #2]\n"
      "strb lr, [r2, #3]\n"
      "adds r2, #4\n"
      "add r4, r4, r7, lsl #2\n"
      "8:\n"
      "str r0, [sp, #24]\n"
      "str r2, [sp]\n"
      "str r4, [sp, #4]\n"
      "subs r6, r2, r5\n"
      "bls 1b\n"
      "mov r2, r5\n"  // Go back by r6 units, unless that is all four.
      "mls r0, r6, r8, r0\n"
      "mls r1, r6, r3, r1\n"
      "mls r4, r6, r7, r4\n"
      "cmp r6, #4\n"
      "bne 8b\n"
      "add sp, #60\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on
#undef MIDGE_TWO_ROWS
#undef MIDGE_WORD
#undef MIDGE_REQUANTIZE

#else

void MultiplyFourUnits(const Product& product, int32_t head_even, int32_t head_odd) {
  const auto* input = static_cast<const int8_t*>(product.input);
  const int32_t offsets = BothHalves(-product.input_zero_point);
  const uint32_t depth = product.depth;
  for (uint32_t next = 0; next < product.units; next += 4) {
    const uint32_t unit = next + 4 <= product.units ? next : product.units - 4;
    const int8_t* weights = product.weights + unit * depth;
    const auto start = [&](uint32_t row) MIDGE_INLINE_LAMBDA {
      return AddWord(*AddBytes(product.bias, (unit + row) * product.bias_step),
                     LoadWord(weights + row * depth), head_even, head_odd);
    };
    int32_t sums[4] = {start(0), start(1), start(2), start(3)};
    for (uint32_t i = HeadBytes(depth); i < depth; i += 4) {
      const int32_t even = Sxtab16(offsets, LoadWord(input + i));
      const int32_t odd = Sxtab16Ror8(offsets, LoadWord(input + i));
      sums[0] = AddWord(sums[0], LoadWord(weights + i), even, odd);
      sums[1] = AddWord(sums[1], LoadWord(weights + depth + i), even, odd);
      sums[2] = AddWord(sums[2], LoadWord(weights + 2 * depth + i), even, odd);
      sums[3] = AddWord(sums[3], LoadWord(weights + 3 * depth + i), even, odd);
    }
    const auto store = [&](uint32_t row) MIDGE_INLINE_LAMBDA {
      const FastScale scale = *AddBytes(product.scales, (unit + row) * product.scale_step);
      product.output[unit + row] =
          static_cast<int8_t>(Requantize(sums[row], scale, product.output_zero_point));
    };
    store(0), store(1), store(2), store(3);
  }
}

#endif

}  // namespace

void SelectUnits(Product& product, const Call& call, const Int8Levels& levels, uint32_t first) {
  using namespace matrix_operand;
  const auto* bias = call.operand<const int32_t>(kBias);
  product.bias = bias != nullptr ? bias + first : &kNoBias;
  product.bias_step = bias != nullptr ? sizeof *bias : 0;
  product.scales = AddBytes(call.operand<const FastScale>(kScales), first * product.scale_step);
  product.weights = call.operand<const int8_t>(kFilter) + first * product.depth;
  product.input_zero_point = levels.input_zero_point;
  product.output_zero_point = levels.output_zero_point;
}

void MultiplyOne(const Product& product) {
  if (product.depth < 4 || product.units < 4) return MultiplyUnitByUnit(product);
  const int32_t offsets = BothHalves(-product.input_zero_point);
  const int32_t head =
      LoadHead(static_cast<const int8_t*>(product.input), product.depth, product.input_zero_point);
  MultiplyFourUnits(product, Sxtab16(offsets, head), Sxtab16Ror8(offsets, head));
}

}  // namespace midge::dsp
