#include "kernels/scalar/finish.h"

#include "kernels/scalar/thumb1.h"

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
          "uxth r6, r3\n"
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
          "ldr r4, [r1, #4]\n"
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

void Finish(const int32_t* sums, const Factor* factors, int8_t* output, const Finishing& how) {
  const Finishing local = how;  // A store of bytes could change the original.
  const int8_t* const end = output + local.count;
  do {
    const int32_t sum = *sums++;
    int32_t value = local.min;
    if (sum >= local.least_sum) {
      const int64_t less = int64_t{sum} * WrappingShiftLeft(factors->minus_shortfall, 1);
      const int32_t product = sum + static_cast<int32_t>(less >> 32) +
                              static_cast<int32_t>(static_cast<uint32_t>(less) >> 31);
      // The second rounding takes halves away from zero.
      const int32_t halves = (product + (product >> 31)) >> factors->extra_shift;
      value = Clamp(halves - (halves >> 1) + local.zero_point, local.min, local.max);
    }
    *output++ = static_cast<int8_t>(value);
    factors = local.Skip(factors, 1);
  } while (output != end);
}

#endif

}  // namespace midge::scalar
