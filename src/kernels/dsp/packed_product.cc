#include "kernels/dsp/packed_product.h"

namespace midge::dsp {
namespace {

constexpr uint32_t kUnrolledSteps = 12;
constexpr int32_t kEndHalvesUp = INT32_MIN + 0x8000;
constexpr int32_t kEndHalvesAway = INT32_MIN;

}  // namespace

void StartPackedProduct(PackedProduct& product, uint32_t steps, int32_t output_zero_point,
                        Rounding rounding) {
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

// The frame: 0 output, 4 output_pitch, 8 the last block's output, 12 columns, 16 entry.
// Loading the end mark also loads the zero point into r2 and the first scale into r4 and r5.
__attribute__((naked, noinline)) void MultiplyPair(const PackedProduct& /*product*/) {
  __asm__(
      "push {r4-r11, lr}\n"
      "ldm r0, {r0-r5}\n"
      "add r3, r0\n"
      "subs r3, #4\n"
      "subs r1, #32\n"
      "push {r0, r2-r5}\n"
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
      "add sp, #20\n"
      "pop {r4-r11, pc}\n"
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

void MultiplyPair(const PackedProduct& product) {
  const int32_t* filter = product.filter;
  for (uint32_t next = 0; next < product.units; next += kBlockUnits) {
    int32_t sums[kBlockUnits][2];
    for (auto& unit : sums) unit[0] = unit[1] = *filter++;
    const int32_t* columns = product.columns;
    const auto add = [&](uint32_t unit, int32_t weights) MIDGE_INLINE_LAMBDA {
      sums[unit][0] = Smlad(columns[0], weights, sums[unit][0]);
      sums[unit][1] = Smlad(columns[1], weights, sums[unit][1]);
    };
    for (; columns[1] > kEndHalvesUp; columns += 2, filter += 2) {
      add(0, Sxtb16(filter[0]));
      add(1, filter[0]);
      add(2, Sxtb16(filter[1]));
      add(3, filter[1]);
    }
    int8_t* output =
        product.output + (next + kBlockUnits <= product.units ? next : product.units - kBlockUnits);
    for (uint32_t unit = 0; unit < kBlockUnits; ++unit, filter += 2) {
      for (uint32_t vector = 0; vector < 2; ++vector) {
        int32_t sum = sums[unit][vector];
        if (unit % 2 != 0) sum = Signed(Bits(sum) - Bits(sums[unit - 1][vector])) >> 8;
        sum = Smmlar(sum, filter[0], sum);
        if (columns[1] == kEndHalvesAway) sum += sum >> 31;
        output[vector * product.output_pitch + unit] =
            static_cast<int8_t>(Ssat8(Smmlsr(sum, filter[1], columns[0])));
      }
    }
  }
}

#endif

}  // namespace midge::dsp
