#include "kernels/helium/pair_product.h"

#include "kernels/fixed_point.h"
#include "kernels/helium/assembly.h"
#include "kernels/helium/blocks.h"
#include "kernels/helium/product.h"

namespace midge::helium {
namespace {

// The assembly copies this to its stack, and finds each field there by its offset.
struct Job {
  const void* first_row;          // 0
  const void* second_row;         // 4
  int32_t zero_point;             // 8
  uint32_t output_step;           // 12: bytes from the first row's outputs to the second's.
  const ProductBlock* whole_end;  // 16: past the blocks that overlap no other.
  uint32_t repeated_units;        // 20: those that a last block shares with the one before.
  const int8_t* filter;           // 24
  const ProductBlock* blocks;     // 28
  uint32_t rows;                  // 32
  void* output;
  uint32_t depth;
  uint32_t weight_skip;  // From where a loop leaves a row of weights to the next row.
  int32_t min;
  int32_t max;
};

#if MIDGE_HAS_HELIUM

// r0, r2, r4, r6: sums   r1, r3: weights   r8, r10: inputs   r5: output   r7: depth
// r11: block   r12: weight_skip   q4, q5: the two rows' sums   q6, q7: min and max

// clang-format off
// Two units, two rows apart in the filter, into lanes `low` and `high` of the sums.
#define MIDGE_TWO_UNITS(bits, lanes, load_input, low, high) \
  "ldrd r8, r10, [sp]\n"                                    \
  "ldrd r0, r2, [r11]\n"                                    \
  "ldrd r4, r6, [r11], #8\n"                                \
  "dlstp." bits " lr, r7\n"                                 \
  "vldrb.s" bits " q0, [r1]\n"                              \
  "add r3, r1, r7, lsl #1\n"                                \
  "3:" load_input " q1, [r8], #16\n"                        \
  "vmladava.s" bits " r0, q0, q1\n"                         \
  load_input " q2, [r10], #16\n"                            \
  "vmladava.s" bits " r4, q0, q2\n"                         \
  "vldrb.s" bits " q3, [r3], #" lanes "\n"                  \
  "vmladava.s" bits " r2, q3, q1\n"                         \
  "vldrb.s" bits " q0, [r1, #" lanes "]!\n"                 \
  "vmladava.s" bits " r6, q3, q2\n"                         \
  "letp lr, 3b\n"                                           \
  "vmov q4[" high "], q4[" low "], r0, r2\n"                \
  "vmov q5[" high "], q5[" low "], r4, r6\n"

// `size` is the base-2 logarithm of an element's bytes.
#define MIDGE_PAIRS(bits, lanes, size, load_input, store, multiply, tip_first, tip_second) \
  MIDGE_HELIUM_ENTER                                                                       \
  "ldm r0!, {r1-r8, r10}\n"                                                                \
  "push {r0}\n"                                                                            \
  "push {r1-r8, r10}\n"                                                                    \
  "ldm r0, {r5, r7, r8, r10, r11}\n"                                                       \
  "vdup.32 q6, r10\n"                                                                      \
  "mov r12, r8\n"                                                                          \
  "vdup.32 q7, r11\n"                                                                      \
  "ldr r0, [sp, #32]\n"                                                                    \
  "1: ldr r8, [sp]\n"                                                                      \
  "ldrd r1, r11, [sp, #24]\n"                                                              \
  "add r10, r8, r7, lsl #" size "\n"                                                       \
  /* A last, lone row is its own partner. */                                               \
  "subs r0, #2\n"                                                                          \
  "str r0, [sp, #32]\n"                                                                    \
  "ittt lt\n"                                                                              \
  "movlt r10, r8\n"                                                                        \
  "movlt r0, #0\n"                                                                         \
  "strlt r0, [sp, #12]\n"                                                                  \
  "str r10, [sp, #4]\n"                                                                    \
  "2:" MIDGE_TWO_UNITS(bits, lanes, load_input, "0", "2")                                  \
  "add r1, r12\n"                                                                          \
  MIDGE_TWO_UNITS(bits, lanes, load_input, "1", "3")                                       \
  "ldrd r0, r2, [sp, #8]\n"                                                                \
  "vldrw.32 q0, [r11], #16\n"                                                              \
  multiply " q4, q4, q0\n"                                                                 \
  "vldrw.32 q1, [r11], #16\n"                                                              \
  multiply " q5, q5, q0\n"                                                                 \
  tip_first                                                                                \
  "add r1, r3, r12\n"                                                                      \
  "vqrdmlash.s32 q4, q1, r0\n"                                                             \
  tip_second                                                                               \
  "add r2, r5\n"                                                                           \
  "vmax.s32 q4, q4, q6\n"                                                                  \
  "vqrdmlash.s32 q5, q1, r0\n"                                                             \
  "vmin.s32 q4, q4, q7\n"                                                                  \
  "ldr r4, [sp, #16]\n"                                                                    \
  "vmax.s32 q5, q5, q6\n"                                                                  \
  store " q4, [r5], #(4 << " size ")\n"                                                    \
  "vmin.s32 q5, q5, q7\n"                                                                  \
  store " q5, [r2]\n"                                                                      \
  "cmp r11, r4\n"                                                                          \
  "blo 2b\n"                                                                               \
  "bne 4f\n"                                                                               \
  "ldr r0, [sp, #20]\n"                                                                    \
  "cbz r0, 4f\n"                                                                           \
  "mls r1, r0, r7, r1\n"                                                                   \
  "sub r5, r5, r0, lsl #" size "\n"                                                        \
  "b 2b\n"                                                                                 \
  "4: ldr r8, [sp, #4]\n"                                                                  \
  "ldr r2, [sp, #12]\n"                                                                    \
  "ldr r0, [sp, #32]\n"                                                                    \
  "add r8, r8, r7, lsl #" size "\n"                                                        \
  "str r8, [sp]\n"                                                                         \
  "add r5, r2\n"                                                                           \
  "cmp r0, #0\n"                                                                           \
  "bgt 1b\n"                                                                               \
  "add sp, #40\n" MIDGE_HELIUM_LEAVE
// clang-format on

#define MIDGE_PAIRS_8(...) MIDGE_PAIRS("8", "16", "0", "vldrb.s8", "vstrb.32", __VA_ARGS__)
#define MIDGE_PAIRS_16(...) MIDGE_PAIRS("16", "8", "1", "vldrh.s16", "vstrh.32", __VA_ARGS__)

MIDGE_HELIUM_NAKED void MultiplyInt8(const Job& /*job*/) {
  __asm__(
      MIDGE_PAIRS_8("vqrdmulh.s32", MIDGE_HELIUM_TIP("q4", "q2"), MIDGE_HELIUM_TIP("q5", "q2")));
}

MIDGE_HELIUM_NAKED void MultiplyRectifiedInt8(const Job& /*job*/) {
  __asm__(MIDGE_PAIRS_8("vqrdmulh.s32", "", ""));
}

MIDGE_HELIUM_NAKED void MultiplyNarrowInt16(const Job& /*job*/) {
  __asm__(
      MIDGE_PAIRS_16("vqrdmulh.s32", MIDGE_HELIUM_TIP("q4", "q2"), MIDGE_HELIUM_TIP("q5", "q2")));
}

// Dropping low bits before a rounding shift does not change its result.
MIDGE_HELIUM_NAKED void MultiplyWideInt16(const Job& /*job*/) {
  __asm__(MIDGE_PAIRS_16("vqdmulh.s32", "", ""));
}

#else

void MultiplyInt8(const Job& job) { NeedsHelium(job); }
void MultiplyRectifiedInt8(const Job& job) { NeedsHelium(job); }
void MultiplyNarrowInt16(const Job& job) { NeedsHelium(job); }
void MultiplyWideInt16(const Job& job) { NeedsHelium(job); }

#endif

template <typename T, void (*kMultiply)(const Job&)>
void MultiplyPairs(const Call& call, const void* rows, uint32_t first, uint32_t count) {
  using namespace product_operand;
  const auto& params = call.params<ProductParams>();
  const auto* blocks = call.operand<const ProductBlock>(kBias);
  kMultiply({rows, rows, params.output_zero_point, params.units * uint32_t{sizeof(T)},
             blocks + params.units / 4, (0 - params.units) % 4, call.operand<const int8_t>(kFilter),
             blocks, count, call.operand<T>(kOutput) + first * params.units, params.depth,
             params.depth - RoundUp(params.depth, 16 / sizeof(T)), params.min.integer,
             params.max.integer});
}

}  // namespace

Outcome PairsInt8(Call& call) {
  return ForRowsInRange(call, 1, MultiplyPairs<int8_t, MultiplyInt8>);
}

Outcome PairsRectifiedInt8(Call& call) {
  return ForRowsInRange(call, 1, MultiplyPairs<int8_t, MultiplyRectifiedInt8>);
}

Outcome PairsNarrowInt16(Call& call) {
  return ForRowsInRange(call, 2, MultiplyPairs<int16_t, MultiplyNarrowInt16>);
}

Outcome PairsWideInt16(Call& call) {
  return ForRowsInRange(call, 2, MultiplyPairs<int16_t, MultiplyWideInt16>);
}

}  // namespace midge::helium
