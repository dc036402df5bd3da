#include "kernels/dsp/packed_product.h"

namespace midge::dsp {
namespace {

constexpr uint32_t kUnrolledSteps = 12;
constexpr int32_t kEndHalvesUp = INT32_MIN + 0x8000;
constexpr int32_t kEndHalvesAway = INT32_MIN;

}  // namespace

void StartPackedProduct(PackedProduct& product, uint32_t units, uint32_t steps,
                        int32_t output_zero_point, Rounding rounding) {
  const bool has_half = EndsInHalfBlock(units);
  product.last_block = (has_half ? units - units % kBlockUnits : units) - kBlockUnits;
  product.half_block = has_half ? units - 2 - product.last_block : 0;
  product.steps = steps;
  product.entry = kUnrolledSteps - 1 - (steps - 1) % kUnrolledSteps;
  product.columns[2 * steps] = output_zero_point;
  product.columns[2 * steps + 1] = rounding == Rounding::kHalvesUp ? kEndHalvesUp : kEndHalvesAway;
}

#if MIDGE_DSP_ASM

// r0 columns   r1, r2 the vectors   r8 bytes   r9 rows left   r10, r11 gaps
// clang-format off
#define MIDGE_EXPAND(word, offset)       \
  "sxtb16 r12, " word "\n"               \
  "str r12, [r0, #" offset "]\n"         \
  "sxtb16 " word ", " word ", ror #8\n"  \
  "str " word ", [r0, #" offset " + 8]\n"

__attribute__((naked, noinline)) void ExpandPair(int32_t* /*columns*/, const int8_t* /*first*/,
                                                 const int8_t* /*second*/,
                                                 const RowPair& /*rows*/) {
  __asm__(
      "push {r4-r11, lr}\n"
      "ldm r3, {r8-r11}\n"
      "1:\n"
      "lsrs r3, r8, #3\n"
      "beq 4f\n"
      "2:\n"
      "ldr r5, [r1, #4]\n"
      "ldr r7, [r2, #4]\n"
      "ldr r4, [r1], #8\n"
      "ldr r6, [r2], #8\n"
      MIDGE_EXPAND("r4", "0") MIDGE_EXPAND("r6", "4") MIDGE_EXPAND("r5", "16") MIDGE_EXPAND("r7", "20")
      "adds r0, #32\n"
      "subs r3, #1\n"
      "bne 2b\n"
      "lsls r3, r8, #29\n"
      "bne 4f\n"
      "3:\n"
      "add r1, r10\n"
      "add r2, r11\n"
      "subs r9, #1\n"
      "bne 1b\n"
      "pop {r4-r11, pc}\n"
      "4:\n"  // What is left after the doublewords: carry is a word, and negative two bytes.
      "lsls r3, r8, #30\n"
      "bcc 5f\n"
      "ldr r4, [r1], #4\n"
      "ldr r6, [r2], #4\n"
      MIDGE_EXPAND("r4", "0") MIDGE_EXPAND("r6", "4")
      "add r0, r0, #16\n"
      "5:\n"
      "bpl 6f\n"
      "ldrsb r5, [r1, #1]\n"
      "ldrsb r7, [r2, #1]\n"
      "ldrsb r4, [r1], #2\n"
      "ldrsb r6, [r2], #2\n"
      "strh r5, [r0, #2]\n"
      "strh r6, [r0, #4]\n"
      "strh r7, [r0, #6]\n"
      "strh r4, [r0], #8\n"
      "6:\n"
      "lsls r3, r3, #1\n"
      "beq 3b\n"
      "ldrsb r4, [r1], #1\n"
      "ldrsb r6, [r2], #1\n"
      "str r6, [r0, #4]\n"
      "str r4, [r0], #8\n"
      "b 3b\n");
}

// r0 columns   r1 filter   r2, r3 the vectors' words   r4, r5 the pairs' words
// r6, r7 and r10, r11 the lower units' sums   r8, r9 and r12, lr the mixed sums
#define MIDGE_STEP(lower0, mixed0, lower1, mixed1) \
  "smlad r8, r2, r4, " mixed0 "\n"                 \
  "smlad r9, r3, r4, r9\n"                         \
  "smlad r12, r2, r5, " mixed1 "\n"                \
  "smlad lr, r3, r5, lr\n"                         \
  "sxtb16 r4, r4\n"                                \
  "sxtb16 r5, r5\n"                                \
  "smlad r6, r2, r4, " lower0 "\n"                 \
  "smlad r7, r3, r4, r7\n"                         \
  "smlad r10, r2, r5, " lower1 "\n"                \
  "smlad r11, r3, r5, r11\n"
#define MIDGE_NEXT_STEP MIDGE_STEP("r6", "r8", "r10", "r12")
#define MIDGE_LOAD_AND_STEP(label, offset) \
  label ":\n"                              \
  "ldr r2, [r0, #" offset "]\n"            \
  "ldr r3, [r0, #" offset " + 4]\n"        \
  "ldr r4, [r1, #" offset "]\n"            \
  "ldr r5, [r1, #" offset " + 4]\n"        \
  MIDGE_NEXT_STEP
#define MIDGE_HALF_STEP(first, second, weights) \
  "smlad r8, " first ", " weights ", r8\n"      \
  "smlad r9, " second ", " weights ", r9\n"     \
  "sxtb16 " weights ", " weights "\n"           \
  "smlad r6, " first ", " weights ", r6\n"      \
  "smlad r7, " second ", " weights ", r7\n"
#define MIDGE_UNMIX(mixed, lower) "sub " mixed ", " lower "\n asr " mixed ", " mixed ", #8\n"
#define MIDGE_HALVES_UP(sum) ""
#define MIDGE_HALVES_AWAY(sum) "add " sum ", " sum ", " sum ", asr #31\n"
#define MIDGE_REQUANTIZE(round, sum, fraction, power)  \
  "smmlar " sum ", " sum ", " fraction ", " sum "\n"   \
  round(sum)                                           \
  "smmlsr " sum ", " sum ", " power ", r2\n"           \
  "ssat " sum ", #8, " sum "\n"
#define MIDGE_FINISH(round)                                                                \
  MIDGE_UNMIX("r8", "r6") MIDGE_UNMIX("r9", "r7")                                          \
  MIDGE_UNMIX("r12", "r10") MIDGE_UNMIX("lr", "r11")                                       \
  MIDGE_REQUANTIZE(round, "r6", "r4", "r5") MIDGE_REQUANTIZE(round, "r7", "r4", "r5")      \
  "ldr r0, [r1, #8]\n"                                                                     \
  "ldr r3, [r1, #12]\n"                                                                    \
  "ldr r4, [r1, #16]\n"                                                                    \
  "ldr r5, [r1, #20]\n"                                                                    \
  MIDGE_REQUANTIZE(round, "r8", "r0", "r3") MIDGE_REQUANTIZE(round, "r9", "r0", "r3")      \
  MIDGE_REQUANTIZE(round, "r10", "r4", "r5") MIDGE_REQUANTIZE(round, "r11", "r4", "r5")    \
  "ldr r0, [r1, #24]\n"                                                                    \
  "ldr r3, [r1, #28]\n"                                                                    \
  "ldr r4, [sp]\n"                                                                         \
  "ldr r5, [sp, #4]\n"                                                                     \
  MIDGE_REQUANTIZE(round, "r12", "r0", "r3") MIDGE_REQUANTIZE(round, "lr", "r0", "r3")

// The frame: 0 output, 4 output_pitch, 8 the last block's output, 12 columns, 16 entry,
// 20 half_block, 24 the product.
// Loading the end mark also loads the zero point into r2 and the first scale into r4 and r5.
__attribute__((naked, noinline)) void MultiplyPair(const PackedProduct& /*product*/) {
  __asm__(
      "push {r0, r4-r11, lr}\n"
      "ldm r0, {r0-r6}\n"
      "add r3, r0\n"
      "subs r1, #32\n"
      "push {r0, r2-r6}\n"
      "mov r0, r4\n"
      "1:\n"  // r0 columns, r1 the previous block's scales
      "ldr r7, [r1, #32]\n"
      "ldr r9, [r1, #36]\n"
      "ldr r11, [r1, #40]\n"
      "ldr lr, [r1, #44]\n"
      "ldr r2, [r0]\n"
      "ldr r3, [r0, #4]\n"
      "ldr r5, [r1, #52]\n"
      "ldr r4, [r1, #48]!\n"
      MIDGE_STEP("r7", "r9", "r11", "lr")
      "ldr r2, [sp, #16]\n"
      "sub r0, r0, r2, lsl #3\n"
      "sub r1, r1, r2, lsl #3\n"
      "tbh [pc, r2, lsl #1]\n"
      "2: .hword (20f - 2b) / 2, (21f - 2b) / 2, (22f - 2b) / 2, (23f - 2b) / 2\n"
      ".hword (24f - 2b) / 2, (25f - 2b) / 2, (26f - 2b) / 2, (27f - 2b) / 2\n"
      ".hword (28f - 2b) / 2, (29f - 2b) / 2, (30f - 2b) / 2, (31f - 2b) / 2\n"
      "3:\n" MIDGE_NEXT_STEP
      MIDGE_LOAD_AND_STEP("20", "8") MIDGE_LOAD_AND_STEP("21", "16") MIDGE_LOAD_AND_STEP("22", "24")
      MIDGE_LOAD_AND_STEP("23", "32") MIDGE_LOAD_AND_STEP("24", "40") MIDGE_LOAD_AND_STEP("25", "48")
      MIDGE_LOAD_AND_STEP("26", "56") MIDGE_LOAD_AND_STEP("27", "64") MIDGE_LOAD_AND_STEP("28", "72")
      MIDGE_LOAD_AND_STEP("29", "80") MIDGE_LOAD_AND_STEP("30", "88")
      "31:\n"
      "ldr r3, [r0, #100]\n"
      "ldr r5, [r1, #100]\n"
      "ldr r2, [r0, #96]!\n"
      "ldr r4, [r1, #96]!\n"
      "cmp r3, #0x80008000\n"
      "bgt 3b\n"
      "bne 6f\n"
      MIDGE_FINISH(MIDGE_HALVES_UP)
      "4:\n"
      "add r5, r4\n"
      "strb r6, [r4]\n"
      "strb r8, [r4, #1]\n"
      "strb r10, [r4, #2]\n"
      "strb r12, [r4, #3]\n"
      "ldr r3, [sp, #8]\n"
      "ldr r0, [sp, #12]\n"
      "strb r7, [r5]\n"
      "strb r9, [r5, #1]\n"
      "strb r11, [r5, #2]\n"
      "strb lr, [r5, #3]\n"
      "adds r5, r4, #4\n"
      "str r5, [sp]\n"
      "cmp r5, r3\n"
      "bls 1b\n"
      "str r3, [sp]\n"
      "cmp r4, r3\n"
      "bne 1b\n"
      "ldr r3, [sp, #20]\n"
      "cbnz r3, 7f\n"
      "5:\n"
      "add sp, #28\n"
      "pop {r4-r11, pc}\n"
      "7:\n"  // The half block: r10 output, r11 pairs of steps left.
      "add r10, r4, r3\n"
      "ldr r3, [sp, #24]\n"
      "ldr r6, [r1, #32]\n"
      "ldr r8, [r1, #36]\n"
      "ldr r11, [r3, #28]\n"
      "adds r1, #40\n"
      "mov r7, r6\n"
      "mov r9, r8\n"
      "lsrs r11, r11, #1\n"
      "bcc 8f\n"
      "ldm r0!, {r4, r5}\n"
      "ldr lr, [r1], #4\n"
      "add r11, r11, #1\n"
      "b 9f\n"
      "8:\n"
      "ldm r0!, {r2-r5}\n"
      "ldm r1!, {r12, lr}\n"
      MIDGE_HALF_STEP("r2", "r3", "r12")
      "9:\n"
      MIDGE_HALF_STEP("r4", "r5", "lr")
      "subs r11, #1\n"
      "bne 8b\n"
      "ldr r11, [sp, #4]\n"
      "ldr r2, [r0]\n"
      "ldm r1, {r0, r3-r5}\n"
      MIDGE_UNMIX("r8", "r6") MIDGE_UNMIX("r9", "r7")
      MIDGE_REQUANTIZE(MIDGE_HALVES_AWAY, "r6", "r0", "r3")
      MIDGE_REQUANTIZE(MIDGE_HALVES_AWAY, "r7", "r0", "r3")
      MIDGE_REQUANTIZE(MIDGE_HALVES_AWAY, "r8", "r4", "r5")
      MIDGE_REQUANTIZE(MIDGE_HALVES_AWAY, "r9", "r4", "r5")
      "add r11, r10\n"
      "strb r6, [r10]\n"
      "strb r8, [r10, #1]\n"
      "strb r7, [r11]\n"
      "strb r9, [r11, #1]\n"
      "b 5b\n"
      "6:\n"
      MIDGE_FINISH(MIDGE_HALVES_AWAY)
      "b 4b\n");
}
// clang-format on

#else

void ExpandPair(int32_t* columns, const int8_t* first, const int8_t* second, const RowPair& rows) {
  for (uint32_t row = 0; row < rows.count; ++row) {
    const int8_t* a = first + row * (rows.bytes + rows.first_gap);
    const int8_t* b = second + row * (rows.bytes + rows.second_gap);
    uint32_t left = rows.bytes;
    for (; left >= 4; left -= 4, a += 4, b += 4, columns += 4) {
      columns[0] = Sxtb16(LoadWord(a));
      columns[1] = Sxtb16(LoadWord(b));
      columns[2] = Sxtb16Ror8(LoadWord(a));
      columns[3] = Sxtb16Ror8(LoadWord(b));
    }
    if (left >= 2) {
      *columns++ = Pair(a[0], a[1]);
      *columns++ = Pair(b[0], b[1]);
    }
    if (left % 2 != 0) {
      *columns++ = a[left - 1];
      *columns++ = b[left - 1];
    }
  }
}

namespace {

// A whole block has two pairs, and a half block one. Returns the next block.
const int32_t* MultiplyBlock(const PackedProduct& product, const int32_t* block, uint32_t pairs,
                             int8_t* output) {
  const int32_t* const end = product.columns + 2 * product.steps;
  const bool halves_away = pairs == 1 || end[1] == kEndHalvesAway;
  const auto finish = [&](int32_t sum, const int32_t* scale) {
    sum = Smmlar(sum, scale[0], sum);
    return static_cast<int8_t>(
        Ssat8(Smmlsr(halves_away ? sum + (sum >> 31) : sum, scale[1], *end)));
  };
  const int32_t* scales = block + pairs * (2 + product.steps);
  for (uint32_t pair = 0; pair < pairs; ++pair, scales += 4, output += 2) {
    int32_t lower[2] = {block[2 * pair], block[2 * pair]};
    int32_t mixed[2] = {block[2 * pair + 1], block[2 * pair + 1]};
    const int32_t* weights = block + 2 * pairs + pair;
    for (const int32_t* column = product.columns; column != end; column += 2, weights += pairs) {
      mixed[0] = Smlad(column[0], *weights, mixed[0]);
      mixed[1] = Smlad(column[1], *weights, mixed[1]);
      lower[0] = Smlad(column[0], Sxtb16(*weights), lower[0]);
      lower[1] = Smlad(column[1], Sxtb16(*weights), lower[1]);
    }
    output[0] = finish(lower[0], scales);
    output[1] = finish(Signed(Bits(mixed[0]) - Bits(lower[0])) >> 8, scales + 2);
    output[product.output_pitch] = finish(lower[1], scales);
    output[product.output_pitch + 1] =
        finish(Signed(Bits(mixed[1]) - Bits(lower[1])) >> 8, scales + 2);
  }
  return scales;
}

}  // namespace

void MultiplyPair(const PackedProduct& product) {
  const int32_t* block = product.filter;
  for (uint32_t unit = 0; unit < product.last_block; unit += kBlockUnits) {
    block = MultiplyBlock(product, block, 2, product.output + unit);
  }
  int8_t* const last = product.output + product.last_block;
  block = MultiplyBlock(product, block, 2, last);
  if (product.half_block != 0) MultiplyBlock(product, block, 1, last + product.half_block);
}

#endif

}  // namespace midge::dsp
