#include "kernels/scalar/finish.h"

#include "kernels/scalar/thumb1.h"
#include "kernels/scalar/unroll.h"

namespace midge::scalar {

#if MIDGE_THUMB1_ASM

// The product comes from four of 16 by 16 bits. ADCS rounds, by the last bit that a shift drops.
__attribute__((naked, noinline)) void Finish(const int32_t* /*sums*/, const Factor* /*factors*/,
                                             int8_t* /*output*/, const Finishing& /*how*/) {
  __asm__(MIDGE_THUMB1_ENTER
          "ldm r3!, {r4-r7}\n"
          "adds r4, r2\n"
          "mov r12, r4\n"  // The output's end.
          "push {r5}\n"    // zero_point
          "mov r10, r6\n"  // min
          "mov r11, r7\n"  // max
          "ldm r3!, {r4, r5}\n"
          "mov r8, r4\n"  // least_sum
          "mov lr, r5\n"  // factor_step
          "1: ldm r0!, {r3}\n"
          "cmp r3, r8\n"
          "blt 4f\n"
          "ldr r4, [r1]\n"
          "sxth r5, r4\n"
          "subs r4, r5\n"
          "asrs r4, #16\n"  // The factor's halves are r4 and r5, both signed.
          "asrs r6, r3, #16\n"
          "bne 7f\n"
          "muls r5, r3\n"  // Most sums that a ReLU keeps have no upper half.
          "asrs r5, #16\n"
          "muls r4, r3\n"
          "adds r4, r5\n"
          "asrs r4, #15\n"
          "adcs r3, r4\n"
          "2: ldr r4, [r1, #4]\n"
          "asrs r3, r4\n"
          "ldr r4, [sp]\n"
          "asrs r3, #1\n"
          "adcs r3, r4\n"
          "cmp r3, r10\n"
          "blt 4f\n"
          "cmp r3, r11\n"
          "bgt 6f\n"
          "3: strb r3, [r2]\n"
          "add r1, lr\n"
          "adds r2, #1\n"
          "cmp r2, r12\n"
          "bne 1b\n"
          "b 5f\n"
          "7: uxth r6, r3\n"
          "movs r7, r6\n"
          "muls r7, r5\n"
          "asrs r7, #16\n"
          "muls r6, r4\n"
          "adds r7, r6\n"
          "asrs r6, r3, #16\n"
          "muls r5, r6\n"
          "adds r7, r5\n"
          "muls r4, r6\n"
          "adds r3, r4\n"
          "adds r3, r4\n"
          "asrs r7, #15\n"
          "adcs r3, r7\n"
          "asrs r4, r3, #31\n"  // The second rounding takes halves away from zero.
          "adds r3, r4\n"
          "b 2b\n"
          "6: mov r3, r11\n"
          "b 3b\n"
          "4: mov r3, r10\n"
          "strb r3, [r2]\n"
          "add r1, lr\n"
          "adds r2, #1\n"
          "cmp r2, r12\n"
          "bne 1b\n"
          "5: add sp, #4\n" MIDGE_THUMB1_RETURN);
}

#else

namespace {

constexpr uint32_t kRectifiedAtOnce = 4;

MIDGE_INLINE int32_t FirstRounding(int32_t sum, Factor factor) {
  const int64_t less = int64_t{sum} * WrappingShiftLeft(factor.minus_shortfall, 1);
  return sum + static_cast<int32_t>(less >> 32) +
         static_cast<int32_t>(static_cast<uint32_t>(less) >> 31);
}

// For a `min` that is the zero point, and a factor to each sum.
MIDGE_INLINE void FinishRectified(const int32_t* sums, const Factor* factors, int8_t* output,
                                  const Finishing& how) {
  const int32_t zero_point = how.zero_point;
  const int32_t max = how.max;
  const int8_t* const end = output + how.count;
  do {
    MIDGE_UNROLL(i, kRectifiedAtOnce, {
      int32_t value = zero_point;
      if (sums[i] > 0) {
        const int32_t halves = FirstRounding(sums[i], factors[i]) >> factors[i].extra_shift;
        value = Min(((halves + 1) >> 1) + zero_point, max);
      }
      output[i] = static_cast<int8_t>(value);
    });
    sums += kRectifiedAtOnce;
    factors += kRectifiedAtOnce;
    output += kRectifiedAtOnce;
    Settle(sums), Settle(factors), Settle(output);
  } while (output != end);
}

}  // namespace

void Finish(const int32_t* sums, const Factor* factors, int8_t* output, const Finishing& how) {
  if (how.min == how.zero_point && how.factor_step != 0 && how.count % kRectifiedAtOnce == 0) {
    return FinishRectified(sums, factors, output, how);
  }
  // A store of bytes could change `how`, so its fields are read once.
  const auto [count, zero_point, min, max, least_sum, factor_step] = how;
  const int8_t* const end = output + count;
  do {
    const int32_t sum = *sums++;
    int32_t value = min;
    if (sum >= least_sum) {
      const int32_t product = FirstRounding(sum, *factors);
      // The second rounding takes halves away from zero.
      const int32_t halves = (product + (product >> 31)) >> factors->extra_shift;
      value = Clamp(halves - (halves >> 1) + zero_point, min, max);
    }
    *output++ = static_cast<int8_t>(value);
    factors = reinterpret_cast<const Factor*>(reinterpret_cast<const char*>(factors) + factor_step);
  } while (output != end);
}

#endif

}  // namespace midge::scalar
