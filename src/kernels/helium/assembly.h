// What Helium's assembly shares. A vector instruction holds its unit (memory, integer or multiply)
// for two cycles and the units overlap, so neighbouring instructions use different ones.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"
#include "kernels/fixed_point.h"

#if MIDGE_HAS_HELIUM
#define MIDGE_HELIUM_NAKED __attribute__((naked, noinline))
// r9 is left alone: some platforms reserve it.
#define MIDGE_HELIUM_ENTER "push {r4-r8, r10, r11, lr}\n vpush {d8-d15}\n"
#define MIDGE_HELIUM_LEAVE "vpop {d8-d15}\n pop {r4-r8, r10, r11, pc}\n"

// Takes 1 from each negative lane, so that a rounding shift takes halves away from zero.
#define MIDGE_HELIUM_TIP(lanes, spare) \
  "vshr.s32 " spare ", " lanes ", #31\n vadd.i32 " lanes ", " lanes ", " spare "\n"

// Between the operands `min`, which `min_lanes` repeats, and `max`. A NaN stays, as in TFLM.
#define MIDGE_HELIUM_CLAMP_FLOATS(lanes, min_lanes)        \
  "vpt.f32 gt, " min_lanes ", " lanes "\n vdupt.32 " lanes \
  ", %[min]\n"                                             \
  "vpt.f32 gt, " lanes ", %[max]\n vdupt.32 " lanes ", %[max]\n"

// The predicate register, for a list of clobbers.
#if defined(__clang__)
#define MIDGE_HELIUM_PREDICATE "cc"
#else
#define MIDGE_HELIUM_PREDICATE "p0"
#endif
#endif

namespace midge::helium {

#if MIDGE_HAS_HELIUM
using IntegerLanes = int32_t __attribute__((vector_size(16)));
using FloatLanes = float __attribute__((vector_size(16)));
#endif

// `count` is at least 1. The sum wraps.
MIDGE_INLINE int32_t SumOfBytes(const int8_t* values, uint32_t count) {
#if MIDGE_HAS_HELIUM
  int32_t sum = 0;
  __asm__(
      "dlstp.8 lr, %[count]\n"
      "1: vldrb.s8 q0, [%[values]], #16\n"
      "vaddva.s8 %[sum], q0\n"
      "letp lr, 1b\n"
      : [sum] "+&Te"(sum), [values] "+&r"(values)
      : [count] "r"(count)
      : "lr", "q0", "memory");
#else
  int32_t sum = 0;
  for (uint32_t i = 0; i < count; ++i) sum = WrappingAdd(sum, values[i]);
#endif
  return sum;
}

// Stands in for assembly in a build for another core, which may plan for Helium but never runs it.
template <typename... Arguments>
MIDGE_INLINE void NeedsHelium(const Arguments&... /*arguments*/) {
#if defined(__GNUC__)
  __builtin_trap();
#endif
}

}  // namespace midge::helium
