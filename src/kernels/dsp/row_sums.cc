#include "kernels/dsp/row_sums.h"

#include "kernels/compiler.h"
#include "kernels/dsp/simd.h"

namespace midge::dsp {
namespace {

// The values in a row's first word that count, from 1 to 4.
constexpr uint32_t HeadOf(uint32_t depth) { return (depth - 1) % 4 + 1; }

}  // namespace

void WidenInt8(const int8_t* vector, uint32_t depth, int32_t zero_point, int32_t* widened) {
  const int32_t offsets = BothHalves(-zero_point);
  const int32_t kept = Signed(UINT32_MAX >> (32 - 8 * HeadOf(depth)));
  const int8_t* const end = vector + depth;
  int32_t word = (LoadWord(vector) & kept) | (AllBytes(zero_point) & ~kept);
  int32_t surplus = 0;
  for (vector += HeadOf(depth);; vector += 4) {
    const int32_t even = *widened++ = Sxtab16(offsets, word);
    const int32_t odd = *widened++ = Sxtab16Ror8(offsets, word);
    surplus = Smlad(even, odd, surplus);
    if (vector == end) break;
    word = LoadWord(vector);
  }
  *widened = Signed(0 - Bits(surplus));
}

void WidenInt16(const int16_t* vector, uint32_t depth, int32_t* widened) {
  const uint32_t head = HeadOf(depth);
  const int16_t* const end = vector + depth;
  int32_t low = head > 1 ? LoadWord(vector) : Pair(vector[0], 0);
  int32_t high = head > 3 ? LoadWord(vector + 2) : Pair(head > 2 ? vector[2] : 0, 0);
  for (vector += head;; vector += 4) {
    *widened++ = PackBottoms(low, high);
    *widened++ = PackTops(low, high);
    if (vector == end) return;
    low = LoadWord(vector);
    high = LoadWord(vector + 2);
  }
}

int32_t RowSurplus(const int8_t* row, uint32_t depth) {
  const auto add = [](int32_t sum, int32_t word) {
    return Smlad(Sxtb16(word), Sxtb16Ror8(word), sum);
  };
  const int8_t* const end = row + depth;
  int32_t surplus = add(0, LoadWord(row));
  row += HeadOf(depth);
  do {
    surplus = add(surplus, LoadWord(row));
    row += 4;
  } while (row != end);
  return surplus;
}

#if MIDGE_DSP_ASM

// Three rows at a time; the last pass goes back over some where their number is no multiple of 3.
//
// r0 vector   r1 first row   r2 depth   r3 the vector's end   r4-r6 sums   r7, r8 even and odd
// pairs r10-r12 the rows' words The frame: 0 the vector's start, 4 the last pass's sums, 8 the
// head's bytes, 12 where to enter the unrolled loop, 48 this pass's sums (the fifth argument).
// clang-format off
#define MIDGE_LOAD_WORDS(advance)  \
  "ldr r8, [r0, #4]\n"             \
  "ldr r11, [r1, r2]\n"            \
  "ldr r12, [r1, r2, lsl #1]\n"    \
  "ldr r10, [r1]" advance "\n"     \
  "ldr r7, [r0], #8\n"
#define MIDGE_ROWS(row) row("r10", "r4", "r4") row("r11", "r5", "r5") row("r12", "r6", "r6")
// Each instruction of a step has 4 bytes.
#define MIDGE_SUM_ROWS(row, start, step_bytes)                                 \
  "push {r4-r8, r10, r11, lr}\n"                                               \
  "subs r4, r2, #1\n"                                                          \
  "lsrs r4, r4, #2\n"                                                          \
  "sub r7, r2, r4, lsl #2\n"                                                   \
  "ldr r5, [sp, #32]\n"                                                        \
  "subs r3, #3\n"                                                              \
  "add r5, r5, r3, lsl #2\n"                                                   \
  "add r3, r0, r4, lsl #3\n"                                                   \
  "adds r3, #8\n"                                                              \
  "negs r4, r4\n"                                                              \
  "and r4, r4, #3\n"                                                           \
  "movs r6, #" step_bytes "\n"                                                 \
  "adr.w r8, 2f\n"                                                             \
  "mla r8, r4, r6, r8\n"                                                       \
  "orr r8, r8, #1\n"                                                           \
  "push {r0, r5, r7, r8}\n"                                                    \
  "1:\n"                                                                       \
  start                                                                        \
  "ldr r5, [sp, #8]\n"                                                         \
  MIDGE_LOAD_WORDS("")                                                         \
  "add r1, r5\n"                                                               \
  row("r10", "r4", "r6") row("r11", "r5", "r6") row("r12", "r6", "r6")         \
  "ldr pc, [sp, #12]\n"                                                        \
  ".p2align 2\n" /* ADR holds only in a section aligned to a word. */          \
  "2:\n"                                                                       \
  MIDGE_LOAD_WORDS(", #4") MIDGE_ROWS(row) MIDGE_LOAD_WORDS(", #4") MIDGE_ROWS(row) \
  MIDGE_LOAD_WORDS(", #4") MIDGE_ROWS(row) MIDGE_LOAD_WORDS(", #4") MIDGE_ROWS(row) \
  "cmp r0, r3\n"                                                               \
  "bne 2b\n"                                                                   \
  "ldr r7, [sp, #48]\n"                                                        \
  "ldr r8, [sp, #4]\n"                                                         \
  "ldr r0, [sp]\n"                                                             \
  "stmia r7!, {r4-r6}\n"                                                       \
  "add r1, r1, r2, lsl #1\n"                                                   \
  "str r7, [sp, #48]\n"                                                        \
  "subs r7, r7, r8\n"                                                          \
  "bls 1b\n"                                                                   \
  "str r8, [sp, #48]\n"                                                        \
  "lsrs r7, r7, #2\n"                                                          \
  "mls r1, r7, r2, r1\n"                                                       \
  "cmp r7, #3\n"                                                               \
  "bne 1b\n"                                                                   \
  "add sp, #16\n"                                                              \
  "pop {r4-r8, r10, r11, pc}\n"
#define MIDGE_PLAIN_ROW(word, sum, addend) \
  "sxtb16 lr, " word "\n"                  \
  "sxtb16 " word ", " word ", ror #8\n"    \
  "smlad " sum ", lr, r7, " addend "\n"    \
  "smlad " sum ", " word ", r8, " sum "\n"
#define MIDGE_PAIRED_ROW(word, sum, addend)  \
  "sxtab16 lr, r8, " word "\n"               \
  "sxtab16 " word ", r7, " word ", ror #8\n" \
  "smlad " sum ", lr, " word ", " addend "\n"
// clang-format on

__attribute__((naked, noinline)) void SumRows(const int32_t* /*widened*/, const int8_t* /*weights*/,
                                              uint32_t /*depth*/, uint32_t /*rows*/,
                                              int32_t* /*sums*/) {
  __asm__(MIDGE_SUM_ROWS(MIDGE_PLAIN_ROW, "movs r6, #0\n", "68"));
}

__attribute__((naked, noinline)) void SumRowsPaired(const int32_t* /*widened*/,
                                                    const int8_t* /*weights*/, uint32_t /*depth*/,
                                                    uint32_t /*rows*/, int32_t* /*sums*/) {
  __asm__(MIDGE_SUM_ROWS(MIDGE_PAIRED_ROW, "ldr r6, [r3]\n", "56"));
}

#undef MIDGE_LOAD_WORDS
#undef MIDGE_ROWS
#undef MIDGE_SUM_ROWS
#undef MIDGE_PLAIN_ROW
#undef MIDGE_PAIRED_ROW

#else

namespace {

template <typename AddWord>
MIDGE_INLINE void SumEachRow(const int32_t* widened, const int8_t* weights, uint32_t depth,
                             uint32_t rows, int32_t* sums, int32_t start, AddWord add_word) {
  for (uint32_t row = 0; row < rows; ++row, weights += depth) {
    const int32_t* pairs = widened;
    int32_t sum = start;
    for (uint32_t i = 0, step = HeadOf(depth); i < depth; i += step, step = 4, pairs += 2) {
      sum = add_word(sum, LoadWord(weights + i), pairs[0], pairs[1]);
    }
    sums[row] = sum;
  }
}

}  // namespace

void SumRows(const int32_t* widened, const int8_t* weights, uint32_t depth, uint32_t rows,
             int32_t* sums) {
  SumEachRow(widened, weights, depth, rows, sums, 0,
             [](int32_t sum, int32_t word, int32_t even, int32_t odd) {
               return Smlad(Sxtb16Ror8(word), odd, Smlad(Sxtb16(word), even, sum));
             });
}

void SumRowsPaired(const int32_t* widened, const int8_t* weights, uint32_t depth, uint32_t rows,
                   int32_t* sums) {
  SumEachRow(widened, weights, depth, rows, sums, widened[WidenedBytes(depth) / 4 - 1],
             [](int32_t sum, int32_t word, int32_t even, int32_t odd) {
               return Smlad(Sxtab16(odd, word), Sxtab16Ror8(even, word), sum);
             });
}

#endif

}  // namespace midge::dsp
