#include "kernels/helium/dense_int8.h"

#include "kernels/fixed_point.h"
#include "kernels/helium/assembly.h"
#include "kernels/helium/blocks.h"
#include "kernels/helium/product.h"

namespace midge::helium {
namespace {

// The assembly finds each field by its offset, and moves the bias and the scales on.
struct Job {
  const int8_t* filter;        // 0
  uint32_t depth;              // 4
  int8_t* output;              // 8
  const int8_t* output_end;    // 12
  const int8_t* input;         // 16
  uint32_t weight_skip;        // 20: from where the loop leaves a row of weights to the next row.
  const int32_t* bias;         // 24
  uint32_t bias_step;          // 28: in bytes.
  const int32_t* multipliers;  // 32
  const int8_t* shifts;        // 36
  uint32_t scale_step;         // 40: in scales.
  int32_t zero_point;          // 44
  int32_t min;                 // 48
  int32_t max;                 // 52
  // (input ^ flip) + offset is the input less its zero point, negated if `flip` is -1.
  int32_t flip;    // 56
  int32_t offset;  // 60
};

#if MIDGE_HAS_HELIUM

// r0, r2, r4, r6: sums   r8, r10, r11, r12: weights   r1: input   r3: depth   r5: output   r7: job
// q4: flip   q5: offset   q6, q7: min and max
// clang-format off
#define MIDGE_DENSE(products, add_bias)        \
  MIDGE_HELIUM_ENTER                           \
  "mov r7, r0\n"                               \
  "ldrd r0, r1, [r7, #48]\n"                   \
  "ldrd r2, r4, [r7, #56]\n"                   \
  "vdup.32 q6, r0\n"                           \
  "ldrd r8, r3, [r7]\n"                        \
  "vdup.32 q7, r1\n"                           \
  "ldr r5, [r7, #8]\n"                         \
  "vdup.8 q4, r2\n"                            \
  "vdup.8 q5, r4\n"                            \
  "1: ldr r1, [r7, #16]\n"                     \
  "add r10, r8, r3\n"                          \
  "add r11, r10, r3\n"                         \
  "add r12, r11, r3\n"                         \
  "movs r0, #0\n"                              \
  "movs r2, #0\n"                              \
  "movs r4, #0\n"                              \
  "movs r6, #0\n"                              \
  "dlstp.8 lr, r3\n"                           \
  "2:" products                                \
  "letp lr, 2b\n"                              \
  "vmov q0[2], q0[0], r0, r4\n"                \
  "vmov q0[3], q0[1], r2, r6\n"                \
  "ldrd r0, r1, [r7, #24]\n"                   \
  "ldrd r2, r4, [r7, #32]\n"                   \
  "vldrw.32 q1, [r0]\n"                        \
  add_bias                                     \
  "vldrw.32 q2, [r2]\n"                        \
  "add r0, r1\n"                               \
  "vqrdmulh.s32 q0, q1, q2\n"                  \
  "ldrd r6, r10, [r7, #40]\n"                  \
  "vshr.s32 q1, q0, #31\n"                     \
  "vldrb.s32 q2, [r4]\n"                       \
  "vadd.i32 q0, q0, q1\n"                      \
  "add r2, r2, r6, lsl #2\n"                   \
  "vrshl.s32 q0, q0, q2\n"                     \
  "add r4, r6\n"                               \
  "vadd.i32 q0, q0, r10\n"                     \
  "str r0, [r7, #24]\n"                        \
  "vmax.s32 q0, q0, q6\n"                      \
  "strd r2, r4, [r7, #32]\n"                   \
  "vmin.s32 q0, q0, q7\n"                      \
  "ldr r0, [r7, #20]\n"                        \
  "ldr r1, [r7, #12]\n"                        \
  "vstrb.32 q0, [r5], #4\n"                    \
  "add r8, r12, r0\n"                          \
  "cmp r5, r1\n"                               \
  "bne 1b\n" MIDGE_HELIUM_LEAVE
// clang-format on

MIDGE_HELIUM_NAKED void MultiplySymmetric(Job& /*job*/) {
  __asm__(
      MIDGE_DENSE("vldrb.s8 q0, [r1], #16\n"
                  "vldrb.s8 q1, [r8], #16\n"
                  "vmladava.s8 r0, q0, q1\n"
                  "vldrb.s8 q1, [r10], #16\n"
                  "vmladava.s8 r2, q0, q1\n"
                  "vldrb.s8 q1, [r11], #16\n"
                  "vmladava.s8 r4, q0, q1\n"
                  "vldrb.s8 q1, [r12], #16\n"
                  "vmladava.s8 r6, q0, q1\n",
                  "vadd.i32 q1, q1, q0\n"));
}

MIDGE_HELIUM_NAKED void MultiplyWithOffset(Job& /*job*/) {
  __asm__(
      MIDGE_DENSE("vldrb.s8 q1, [r8], #16\n"
                  "vmladava.s8 r0, q5, q1\n"
                  "vldrb.s8 q0, [r1], #16\n"
                  "veor q0, q0, q4\n"
                  "vmladava.s8 r0, q0, q1\n"
                  "vldrb.s8 q1, [r10], #16\n"
                  "vmladava.s8 r2, q5, q1\n"
                  "vldrb.s8 q2, [r11], #16\n"
                  "vmladava.s8 r2, q0, q1\n"
                  "vldrb.s8 q3, [r12], #16\n"
                  "vmladava.s8 r4, q5, q2\n"
                  "vmladava.s8 r6, q5, q3\n"
                  "vmladava.s8 r4, q0, q2\n"
                  "vmladava.s8 r6, q0, q3\n",
                  "veor q0, q0, q4\n"
                  "vsub.i32 q1, q1, q4\n"
                  "vadd.i32 q1, q1, q0\n"));
}

#else

void MultiplySymmetric(Job& job) { NeedsHelium(job); }
void MultiplyWithOffset(Job& job) { NeedsHelium(job); }

#endif

void ComputeBlocks(const Call& call, uint32_t row, uint32_t unit, uint32_t blocks) {
  using namespace product_operand;
  static constexpr int32_t kNoBias[4] = {};
  const auto& params = call.params<ProductParams>();
  const CompactScales scales = {call.operand<const int32_t>(kScales),
                                params.per_channel != 0 ? params.units : kSharedScaleCopies};
  const auto* bias = call.operand<const int32_t>(kBias);
  int8_t* output = call.operand<int8_t>(kOutput) + row * params.units + unit;
  // The offset must fit a byte, and 128 does not.
  const bool flips = params.input_zero_point == INT8_MIN;
  Job job = {call.operand<const int8_t>(kFilter) + unit * params.depth,
             params.depth,
             output,
             output + 4 * blocks,
             call.operand<const int8_t>(kInput) + row * params.depth,
             params.depth - RoundUp(params.depth, 16),
             bias != nullptr ? bias + unit : kNoBias,
             bias != nullptr ? 16U : 0U,
             scales.multipliers + unit * params.per_channel,
             scales.shifts() + unit * params.per_channel,
             4U * params.per_channel,
             params.output_zero_point,
             params.min.integer,
             params.max.integer,
             flips ? -1 : 0,
             flips ? INT8_MIN + 1 : -params.input_zero_point};
  (params.input_zero_point == 0 ? MultiplySymmetric : MultiplyWithOffset)(job);
}

}  // namespace

Outcome DenseInt8(Call& call) {
  const uint32_t units = call.params<ProductParams>().units;
  const uint32_t row_blocks = ProductBlockCount(units);
  for (uint32_t index = call.begin, count = 0; index < call.end; index += count) {
    const uint32_t block = index % row_blocks;
    count = Clamp<uint32_t>(units / 4 - block, 1, call.end - index);
    // The last block ends at the last unit.
    ComputeBlocks(call, index / row_blocks, Min(4 * block, units - 4), count);
  }
  return Outcome::kDone;
}

}  // namespace midge::helium
