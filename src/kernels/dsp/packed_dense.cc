#include "kernels/dsp/packed_dense.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {
namespace {

enum Operand : uint32_t { kInput, kOutput, kFilter, kScales };

// The assembly loads these fields in this order.
struct Blocks {
  int8_t* output;
  const int32_t* filter;
  const FastScale* scales;
  int8_t* output_end;
  uint32_t scale_step;  // In bytes.
  int32_t output_zero_point;
  int32_t input_products;  // The sum of x0 x1.
  int32_t last_word;
  const int8_t* input;
  uint32_t other_words;
};

#if MIDGE_DSP_ASM

// r0 input   r1 filter   r2 to r5 the units' words   r6, r7 odd and even inputs   r9 to r12 sums
// lr the loop's last r0
// clang-format off
#define MIDGE_UNIT(word, sum)                    \
  "sxtab16 r8, r6, " word "\n"                   \
  "sxtab16 " word ", r7, " word ", ror #8\n"     \
  "smlad " sum ", r8, " word ", " sum "\n"
#define MIDGE_UNITS                              \
  "sxtb16 r7, r6\n"                              \
  "sxtb16 r6, r6, ror #8\n"                      \
  MIDGE_UNIT("r2", "r9") MIDGE_UNIT("r3", "r10") MIDGE_UNIT("r4", "r11") MIDGE_UNIT("r5", "r12")
#define MIDGE_WORD(index)                        \
  "2" index ":\n"                                \
  "ldr r6, [r0, #4 * " index "]\n"               \
  "ldr r2, [r1, #16 * " index "]\n"              \
  "ldr r3, [r1, #16 * " index " + 4]\n"          \
  "ldr r4, [r1, #16 * " index " + 8]\n"          \
  "ldr r5, [r1, #16 * " index " + 12]\n"         \
  MIDGE_UNITS
#define MIDGE_STORE(sum, index)                  \
  "ldr r6, [r2]\n"                               \
  "ldr r7, [r2, #4]\n"                           \
  "add r2, r4\n"                                 \
  "smmlar " sum ", " sum ", r6, " sum "\n"       \
  "add " sum ", " sum ", " sum ", asr #31\n"     \
  "smmlsr " sum ", " sum ", r7, r5\n"            \
  "ssat " sum ", #8, " sum "\n"                  \
  "strb " sum ", [r0, #" index "]\n"

// The frame: 0 output, 4 scales, 8 output_end, 12 scale_step, 16 output_zero_point,
// 20 input_products, 24 last_word, 28 the loop's first r0, 32 the words that its first turn skips.
__attribute__((naked, noinline)) void MultiplyBlocks(const Blocks& /*blocks*/) {
  __asm__(
      "push {r4-r11, lr}\n"
      "ldm r0, {r0-r9}\n"
      "add lr, r8, r9, lsl #2\n"
      "rsbs r9, r9, #0\n"
      "ite ne\n"
      "andne r9, r9, #7\n"
      "moveq r9, #8\n"
      "sub r8, r8, r9, lsl #2\n"
      "push {r0, r2-r9}\n"
      "1:\n"
      "ldr r7, [sp, #20]\n"
      "ldr r6, [sp, #24]\n"
      "ldm r1!, {r9-r12}\n"
      "ldm r1!, {r2-r5}\n"
      "sub r9, r7\n"
      "sub r10, r7\n"
      "sub r11, r7\n"
      "sub r12, r7\n"
      MIDGE_UNITS
      "ldr r2, [sp, #32]\n"
      "ldr r0, [sp, #28]\n"
      "cmp r2, #8\n"
      "beq 3f\n"
      "sub r1, r1, r2, lsl #4\n"
      "tbb [pc, r2]\n"
      "2: .byte (20f - 2b) / 2, (21f - 2b) / 2, (22f - 2b) / 2, (23f - 2b) / 2\n"
      ".byte (24f - 2b) / 2, (25f - 2b) / 2, (26f - 2b) / 2, (27f - 2b) / 2\n"
      MIDGE_WORD("0") MIDGE_WORD("1") MIDGE_WORD("2") MIDGE_WORD("3")
      MIDGE_WORD("4") MIDGE_WORD("5") MIDGE_WORD("6") MIDGE_WORD("7")
      "adds r0, #32\n"
      "adds r1, #128\n"
      "cmp r0, lr\n"
      "bne 20b\n"
      "3:\n"
      "ldm sp, {r0, r2-r5}\n"
      MIDGE_STORE("r9", "0") MIDGE_STORE("r10", "1") MIDGE_STORE("r11", "2") MIDGE_STORE("r12", "3")
      "adds r0, #4\n"
      "str r0, [sp]\n"
      "str r2, [sp, #4]\n"
      "cmp r0, r3\n"
      "bne 1b\n"
      "add sp, #36\n"
      "pop {r4-r11, pc}\n");
}
// clang-format on

#else

MIDGE_INLINE int32_t AddProducts(int32_t sum, int32_t values, int32_t weights) {
  return Smlad(Sxtab16(Sxtb16Ror8(values), weights), Sxtab16Ror8(Sxtb16(values), weights), sum);
}

void MultiplyBlocks(const Blocks& blocks) {
  const int32_t* filter = blocks.filter;
  const FastScale* scale = blocks.scales;
  for (int8_t* output = blocks.output; output != blocks.output_end;) {
    int32_t sums[kDenseBlockUnits];
    for (int32_t& sum : sums) sum = WrappingSub(*filter++, blocks.input_products);
    for (uint32_t word = 0; word <= blocks.other_words; ++word, filter += kDenseBlockUnits) {
      const int32_t values = word == 0 ? blocks.last_word : LoadWord(blocks.input + 4 * (word - 1));
      sums[0] = AddProducts(sums[0], values, filter[0]);
      sums[1] = AddProducts(sums[1], values, filter[1]);
      sums[2] = AddProducts(sums[2], values, filter[2]);
      sums[3] = AddProducts(sums[3], values, filter[3]);
    }
    for (const int32_t sum : sums) {
      *output++ = static_cast<int8_t>(Requantize(sum, *scale, blocks.output_zero_point));
      scale += blocks.scale_step / sizeof *scale;
    }
  }
}

#endif

MIDGE_INLINE int32_t AddOwnProducts(int32_t sum, int32_t values) {
  return Smlad(Sxtb16(values), Sxtb16Ror8(values), sum);
}

}  // namespace

Outcome PackedDenseInt8(Call& call) {
  const auto& params = call.params<DenseInt8Params>();
  const auto [depth, units] = params.shape;
  Blocks blocks;
  blocks.scale_step = params.scale_step * uint32_t{sizeof(FastScale)};
  blocks.output_zero_point = params.levels.output_zero_point;
  blocks.input = call.operand<const int8_t>(kInput);
  blocks.other_words = PackedDenseWords(depth) - 1;
  blocks.last_word = LoadWord(blocks.input + depth - 4);
  int32_t products = AddOwnProducts(0, blocks.last_word);
  for (uint32_t word = 0; word < blocks.other_words; ++word) {
    products = AddOwnProducts(products, LoadWord(blocks.input + 4 * word));
  }
  blocks.input_products = products;

  // One turn for the whole blocks, and one for a last block that repeats some units.
  for (uint32_t block = call.begin; block < call.end;) {
    const uint32_t count = Max<uint32_t>(Min(call.end, units / kDenseBlockUnits) - block, 1);
    const uint32_t first = Min(block * kDenseBlockUnits, units - kDenseBlockUnits);
    blocks.output = call.operand<int8_t>(kOutput) + first;
    blocks.output_end = blocks.output + count * kDenseBlockUnits;
    blocks.filter =
        call.operand<const int32_t>(kFilter) + block * (blocks.other_words + 2) * kDenseBlockUnits;
    blocks.scales = call.operand<const FastScale>(kScales) + first * params.scale_step;
    MultiplyBlocks(blocks);
    ClampBytes(blocks.output, count * kDenseBlockUnits, params.levels.min, params.levels.max);
    block += count;
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
