#include "kernels/scalar/panel.h"

#include "kernels/fixed_point.h"
#include "kernels/scalar/thumb1.h"
#include "kernels/scalar/unroll.h"

namespace midge::scalar {

#if MIDGE_THUMB1_ASM

// clang-format off
__attribute__((naked, noinline)) int32_t* Interleave(const int8_t* const (& /*values*/)[kPanelPixels],
                                                     uint32_t /*count*/, int32_t* /*panel*/) {
  __asm__(".syntax unified\n"
          "push {r4-r7, lr}\n"
          "ldm r0!, {r4-r7}\n"
          "adds r4, r1\n"
          "adds r5, r1\n"
          "adds r6, r1\n"
          "adds r7, r1\n"
          "negs r1, r1\n"
          "1: ldrsb r0, [r4, r1]\n"
          "ldrsb r3, [r5, r1]\n"
          "lsls r3, #16\n"
          "adds r0, r3\n"
          "stm r2!, {r0}\n"
          "ldrsb r0, [r6, r1]\n"
          "ldrsb r3, [r7, r1]\n"
          "lsls r3, #16\n"
          "adds r0, r3\n"
          "stm r2!, {r0}\n"
          "adds r1, #1\n"
          "bne 1b\n"
          "movs r0, r2\n"
          "pop {r4-r7, pc}\n");
}

// 36 bytes of code. The sums of whole words are r8 and r10, and those of upper halves r6 and r7.
#define PAIR(first, second)         \
  "ldrb r2, [r1, #" #first "]\n"    \
  "sxtb r2, r2\n"                   \
  "ldm r0!, {r3-r5}\n"              \
  "muls r3, r2\n"                   \
  "muls r4, r2\n"                   \
  "ldrb r2, [r1, #" #second "]\n"   \
  "sxtb r2, r2\n"                   \
  "muls r5, r2\n"                   \
  "adds r3, r5\n"                   \
  "add r8, r3\n"                    \
  "asrs r3, #16\n"                  \
  "adcs r6, r3\n"                   \
  "ldm r0!, {r5}\n"                 \
  "muls r5, r2\n"                   \
  "adds r4, r5\n"                   \
  "add r10, r4\n"                   \
  "asrs r4, #16\n"                  \
  "adcs r7, r4\n"

#define STORE_SUMS(whole, upper, lower_offset, upper_offset) \
  "lsls r4, " #upper ", #16\n"                               \
  "mov r5, " #whole "\n"                                     \
  "subs r5, r4\n"                                            \
  "str r5, [r3, #" #lower_offset "]\n"                       \
  "str " #upper ", [r3, #" #upper_offset "]\n"

static_assert(kPanelUnits == 16, "the sums' offsets assume it");

// A unit's first turn starts part of the way through the loop, at r11, and skips lr weights.
// The frame: 0 panel, 4 bias, 8 sums, 12 the end of the sums.
__attribute__((naked, noinline)) void MultiplyPanel(const PanelJob& /*job*/) {
  __asm__(MIDGE_THUMB1_ENTER
          "ldm r0!, {r2-r7}\n"
          "movs r1, r3\n"
          "lsls r7, #2\n"
          "adds r7, r5\n"
          "push {r2, r4, r5, r7}\n"
          "adds r3, r6, #1\n"
          "lsrs r3, #1\n"
          "lsls r3, #4\n"
          "adds r3, r2\n"
          "mov r12, r3\n"  // The panel's end.
          "negs r6, r6\n"
          "movs r3, #7\n"
          "ands r6, r3\n"
          "negs r3, r6\n"
          "mov lr, r3\n"
          "movs r3, #36\n"
          "lsrs r4, r6, #1\n"
          "muls r3, r4\n"
          "lsls r6, #31\n"
          "lsrs r6, #29\n"  // An odd depth also skips the loading of a weight.
          "adds r3, r6\n"
          "adr r4, 2f\n"
          "adds r3, r4\n"
          "mov r11, r3\n"
          "1: add r1, lr\n"
          "ldr r0, [sp, #4]\n"
          "ldm r0!, {r6}\n"
          "str r0, [sp, #4]\n"
          "movs r7, r6\n"
          "lsls r3, r6, #16\n"
          "adds r3, r6\n"
          "mov r8, r3\n"
          "mov r10, r3\n"
          "ldr r0, [sp]\n"
          "mov pc, r11\n"
          ".balign 4\n"
          "2:" PAIR(0, 1) PAIR(2, 3) PAIR(4, 5) PAIR(6, 7)
          "adds r1, #8\n"
          "cmp r0, r12\n"
          "bne 2b\n"
          "ldr r3, [sp, #8]\n"
          STORE_SUMS(r8, r6, 0, 64)
          "adds r3, #128\n"
          STORE_SUMS(r10, r7, 0, 64)
          "subs r3, #124\n"
          "str r3, [sp, #8]\n"
          "ldr r4, [sp, #12]\n"
          "cmp r3, r4\n"
          "bne 1b\n"
          "add sp, #16\n"
          MIDGE_THUMB1_RETURN);
}
// clang-format on

#undef PAIR
#undef STORE_SUMS

#else

namespace {

constexpr int32_t kUpperOne = 65536;
constexpr int32_t kHalf = kUpperOne / 2;

// Arm's 13 registers hold the sums of one unit.
#if defined(__arm__)
constexpr uint32_t kUnitsAtOnce = 1;
#else
constexpr uint32_t kUnitsAtOnce = 2;
#endif

template <uint32_t kUnits>
struct PanelSums {
  // The pair of weights `at` places on, or only its second.
  template <bool kHasFirst>
  MIDGE_INLINE void AddPair(uint32_t at) {
    int32_t words[4];
    MIDGE_UNROLL(i, 4, words[i] = panel[2 * at + i]);
    MIDGE_UNROLL(unit, kUnits, {
      const int32_t first = kHasFirst ? weights[unit][at] : 0;
      const int32_t second = weights[unit][at + kHasFirst];
      MIDGE_UNROLL(side, 2, {
        const int32_t products = words[side] * first + words[2 + side] * second;
        Accumulate(wholes[unit][side], products);
        Accumulate(uppers[unit][side], (products + kHalf) >> 16);
      });
    });
  }

  MIDGE_INLINE void Advance(uint32_t words, uint32_t weight_count) {
    panel += words;
    Settle(panel);
    MIDGE_UNROLL(unit, kUnits, weights[unit] += weight_count; Settle(weights[unit]));
  }

  const int32_t* panel;
  const int8_t* weights[kUnits];
  int32_t wholes[kUnits][2];
  int32_t uppers[kUnits][2];
};

template <uint32_t kUnits>
MIDGE_INLINE void MultiplyUnits(const PanelJob& job, uint32_t first, uint32_t last) {
  const uint32_t depth = job.depth;
  PanelSums<kUnits> sums;
  sums.panel = job.panel;
  const int32_t* const end = sums.panel + PanelWords(depth);
  MIDGE_UNROLL(unit, kUnits, {
    const uint32_t index = unit == 0 ? first : last;
    sums.weights[unit] = job.filter + index * depth;
    sums.uppers[unit][0] = sums.uppers[unit][1] = job.bias[index];
    sums.wholes[unit][0] = sums.wholes[unit][1] = WrappingMul(job.bias[index], kUpperOne + 1);
  });
  if (depth % 8 != 0) {
    if (depth % 2 != 0) {
      sums.template AddPair<false>(0);
      sums.Advance(4, 1);
    }
    for (uint32_t pairs = depth / 2 % 4; pairs != 0; --pairs) {
      sums.template AddPair<true>(0);
      sums.Advance(4, 2);
    }
  }
  if (sums.panel != end) {
    do {
      MIDGE_UNROLL(pair, 4, sums.template AddPair<true>(2 * pair));
      sums.Advance(16, 8);
    } while (sums.panel != end);
  }
  MIDGE_UNROLL(unit, kUnits, {
    int32_t* const out = job.sums + (unit == 0 ? first : last);
    MIDGE_UNROLL(side, 2, {
      const int32_t upper = sums.uppers[unit][side];
      out[2 * side * kPanelUnits] =
          WrappingSub(sums.wholes[unit][side], WrappingShiftLeft(upper, 16));
      out[(2 * side + 1) * kPanelUnits] = upper;
    });
  });
}

}  // namespace

int32_t* Interleave(const int8_t* const (&values)[kPanelPixels], uint32_t count, int32_t* panel) {
  const int8_t* from[kPanelPixels];
  MIDGE_UNROLL(pixel, kPanelPixels, from[pixel] = values[pixel]);
  const int32_t* const end = panel + 2 * count;
  const auto copy = [&](uint32_t at) MIDGE_INLINE_LAMBDA {
    MIDGE_UNROLL(side, 2,
                 panel[2 * at + side] = from[2 * side][at] + from[2 * side + 1][at] * kUpperOne);
  };
  const auto advance = [&](uint32_t by) MIDGE_INLINE_LAMBDA {
    panel += 2 * by;
    MIDGE_UNROLL(pixel, kPanelPixels, from[pixel] += by; Settle(from[pixel]));
  };
  for (; count % 4 != 0; --count) {
    copy(0);
    advance(1);
  }
  while (panel != end) {
    Unroll<4>(copy);
    advance(4);
  }
  return panel;
}

void MultiplyPanel(const PanelJob& job) {
  const PanelJob local = job;
  for (uint32_t unit = 0; unit < local.units; unit += kUnitsAtOnce) {
    MultiplyUnits<kUnitsAtOnce>(local, unit, Min(unit + kUnitsAtOnce, local.units) - 1);
  }
}

#endif

}  // namespace midge::scalar
