#include "kernels/scalar/taps.h"

#include "kernels/scalar/thumb1.h"
#include "kernels/scalar/unroll.h"

namespace midge::scalar {
namespace {

template <uint32_t kChannels>
MIDGE_INLINE void SumChannels(const TapsJob& job, uint32_t source, uint32_t channel) {
  int32_t sums[kChannels];
  MIDGE_UNROLL(i, kChannels, sums[i] = job.bias[channel + i]);
  const int8_t* input = job.input + source;
  const int8_t* filter = job.filter + channel;
  Settle(input);
  Settle(filter);
  const Tap* tap = job.taps;
  if (tap != job.taps_end) {
    do {
      const int8_t* const values = input + tap->input;
      const int8_t* const weights = filter + tap->filter;
      MIDGE_UNROLL(i, kChannels,
                   Accumulate(sums[i], (values[i] - job.input_zero_point) * weights[i]));
    } while (++tap != job.taps_end);
  }
  MIDGE_UNROLL(i, kChannels, job.sums[channel + i] = sums[i]);
}

}  // namespace

#if MIDGE_THUMB1_ASM

// clang-format off
#define OUTER_BYTES(low_sum, high_sum) \
  "sxtb r5, r3\n"                      \
  "sxtb r6, r4\n"                      \
  "subs r5, r7\n"                      \
  "muls r5, r6\n"                      \
  "add " #low_sum ", r5\n"             \
  "asrs r5, r3, #24\n"                 \
  "asrs r6, r4, #24\n"                 \
  "subs r5, r7\n"                      \
  "muls r5, r6\n"                      \
  "add " #high_sum ", r5\n"

// The frame: 0 bias, 4 sums, 8 the end of the filter's channels, 12 taps.
__attribute__((naked, noinline)) void SumTaps(const TapsJob& /*job*/) {
  __asm__(MIDGE_THUMB1_ENTER
          "ldm r0!, {r1-r5, r7}\n"
          "adds r5, r2\n"
          "ldr r6, [r0, #4]\n"
          "mov lr, r6\n"
          "ldr r6, [r0]\n"
          "push {r3-r6}\n"
          "1: ldr r0, [sp]\n"
          "ldm r0!, {r3-r6}\n"
          "str r0, [sp]\n"
          "mov r8, r3\n"
          "mov r10, r4\n"
          "mov r11, r5\n"
          "mov r12, r6\n"
          "ldr r0, [sp, #12]\n"
          "cmp r0, lr\n"
          "beq 3f\n"
          "2: ldm r0!, {r3, r4}\n"
          "ldr r3, [r1, r3]\n"
          "ldr r4, [r2, r4]\n"
          OUTER_BYTES(r8, r12)
          "rev16 r3, r3\n"
          "rev16 r4, r4\n"
          OUTER_BYTES(r10, r11)
          "cmp r0, lr\n"
          "bne 2b\n"
          "3: mov r3, r8\n"
          "mov r4, r10\n"
          "mov r5, r11\n"
          "mov r6, r12\n"
          "ldr r0, [sp, #4]\n"
          "stm r0!, {r3-r6}\n"
          "str r0, [sp, #4]\n"
          "adds r1, #4\n"
          "adds r2, #4\n"
          "ldr r3, [sp, #8]\n"
          "cmp r2, r3\n"
          "bne 1b\n"
          "add sp, #16\n"
          MIDGE_THUMB1_RETURN);
}
// clang-format on

#undef OUTER_BYTES

#else

void SumTaps(const TapsJob& job) {
  const TapsJob local = job;
  uint32_t channel = 0;
#if !defined(__arm__)
  for (; channel + 8 <= local.channels; channel += 8) SumChannels<8>(local, channel, channel);
#endif
  for (; channel < local.channels; channel += 4) SumChannels<4>(local, channel, channel);
}

#endif

void SumTapsSingly(const TapsJob& job, uint32_t multiplier, uint32_t fed) {
  for (uint32_t channel = 0, source = 0; channel < job.channels; ++channel) {
    SumChannels<1>(job, source, channel);
    if (++fed == multiplier) fed = 0, ++source;
  }
}

}  // namespace midge::scalar
