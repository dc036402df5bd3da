#include "kernels/scalar/rows.h"

#include "kernels/scalar/thumb1.h"
#include "kernels/scalar/unroll.h"

namespace midge::scalar {
namespace {

constexpr uint32_t kUnitsAtOnce = 16;

// Adds to the sums of the kRows rows at `filter`. It passes over inputs of zero, which are about
// half of what a ReLU gives.
template <uint32_t kRows, uint32_t kSteps>
MIDGE_NOINLINE void AddRows(const RowsJob& job, const int8_t* filter, int32_t* sums) {
  const int32_t zero_point = job.input_zero_point;
  const int8_t* input = job.input;
  const int8_t* const end = input + job.depth;
  const int8_t* rows[kRows];
  int32_t totals[kRows];
  MIDGE_UNROLL(row, kRows, rows[row] = filter; filter += job.depth; totals[row] = sums[row]);
  const auto add = [&](uint32_t at) MIDGE_INLINE_LAMBDA {
    const int32_t value = input[at] - zero_point;
    if (kRows > 1 && value == 0) return;
    MIDGE_UNROLL(row, kRows, Accumulate(totals[row], value * rows[row][at]));
  };
  const auto advance = [&](uint32_t by) MIDGE_INLINE_LAMBDA {
    input += by;
    Settle(input);
    MIDGE_UNROLL(row, kRows, rows[row] += by; Settle(rows[row]));
  };
  for (uint32_t odd = job.depth % kSteps; odd != 0; --odd) {
    add(0);
    advance(1);
  }
  if (input != end) {
    do {
      Unroll<kSteps>(add);
      advance(kSteps);
    } while (input != end);
  }
  MIDGE_UNROLL(row, kRows, sums[row] = totals[row]);
}

#if MIDGE_THUMB1_ASM

constexpr uint32_t kBlockRows = 4;

// clang-format off
#define PRODUCT(row, sum)       \
  "ldrsb r7, [" #row ", r5]\n"  \
  "muls r7, r6\n"               \
  "add " #sum ", r7\n"

#define PRODUCTS PRODUCT(r0, r8) PRODUCT(r1, r10) PRODUCT(r2, r11) PRODUCT(r3, r12)

// 30 bytes of code. Every pointer is a row's end, and r5 counts up to 0.
#define STEP              \
  "ldrsb r6, [r4, r5]\n"  \
  "add r6, lr\n"          \
  PRODUCTS                \
  "adds r5, #1\n"

// 32 bytes, for a zero point of -128, which is what a ReLU's output has.
#define SPARSE_STEP       \
  "ldrsb r6, [r4, r5]\n"  \
  "adds r6, #128\n"       \
  "beq 4f\n"              \
  PRODUCTS                \
  "4: adds r5, #1\n"

__attribute__((naked, noinline)) void AddBlock(const RowsJob& /*job*/, const int8_t* /*filter*/,
                                               int32_t* /*sums*/) {
  __asm__(MIDGE_THUMB1_ENTER
          "push {r2}\n"
          "ldm r2!, {r4-r7}\n"
          "mov r8, r4\n"
          "mov r10, r5\n"
          "mov r11, r6\n"
          "mov r12, r7\n"
          "ldm r0!, {r4-r7}\n"
          "negs r7, r7\n"
          "mov lr, r7\n"
          "adds r4, r6\n"
          "adds r0, r1, r6\n"
          "adds r1, r0, r6\n"
          "adds r2, r1, r6\n"
          "adds r3, r2, r6\n"
          "negs r5, r6\n"
          "cmp r7, #128\n"
          "bne 2f\n"
          "lsls r6, r5, #30\n"
          "lsrs r6, #25\n"
          "add pc, r6\n"  // Skips the steps that the first turn lacks; pc is 4 bytes on.
          "nop\n"
          "1:" SPARSE_STEP SPARSE_STEP SPARSE_STEP SPARSE_STEP
          "bne 1b\n"
          "b 3f\n"
          "2: movs r6, #7\n"
          "ands r6, r5\n"
          "movs r7, #30\n"
          "muls r6, r7\n"
          "add pc, r6\n"
          "nop\n"
          "1:" STEP STEP STEP STEP STEP STEP STEP STEP
          "bne 1b\n"
          "3: pop {r2}\n"
          "mov r4, r8\n"
          "mov r5, r10\n"
          "mov r6, r11\n"
          "mov r7, r12\n"
          "stm r2!, {r4-r7}\n"
          MIDGE_THUMB1_RETURN);
}
// clang-format on

#undef PRODUCT
#undef PRODUCTS
#undef STEP
#undef SPARSE_STEP

#else

#if defined(__arm__)
constexpr uint32_t kBlockRows = 4;
#else
constexpr uint32_t kBlockRows = 8;
#endif

MIDGE_INLINE void AddBlock(const RowsJob& job, const int8_t* filter, int32_t* sums) {
  AddRows<kBlockRows, 8>(job, filter, sums);
}

#endif

}  // namespace

void MultiplyRows(const RowsJob& job, uint32_t first, uint32_t count, Finishing& how,
                  int8_t* output) {
  int32_t sums[kUnitsAtOnce];
  const int8_t* filter = job.filter + first * job.depth;
  while (count != 0) {
    const uint32_t units = Min(count, kUnitsAtOnce);
    for (uint32_t unit = 0; unit < units; ++unit) {
      sums[unit] = job.bias != nullptr ? job.bias[first + unit] : 0;
    }
    for (uint32_t unit = 0; unit < units;) {
      const bool block = unit + kBlockRows <= units;
      if (block) {
        AddBlock(job, filter, sums + unit);
      } else {
        AddRows<1, 4>(job, filter, sums + unit);
      }
      unit += block ? kBlockRows : 1;
      filter += block ? kBlockRows * job.depth : job.depth;
    }
    how.count = units;
    Finish(sums, how.Skip(job.factors, first), output, how);
    first += units;
    output += units;
    count -= units;
  }
}

}  // namespace midge::scalar
