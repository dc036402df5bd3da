#include "kernels/dsp/store_pair.h"

#include <stddef.h>

#include "kernels/fixed_point.h"

namespace midge::dsp {

#if MIDGE_DSP_ASM

static_assert(offsetof(PairOutputs, scale_step) == 20 && offsetof(PairOutputs, highest) == 30);

// r0-r7 the fields   r8, r10 the scale   r11 the bias   r12, lr the sums
// USAT clamps from below, and the room left under the span, which saturates at 0, from above.
// clang-format off
#define MIDGE_ONCE(sum) "smmla " sum ", " sum ", r8, " sum "\n"
#define MIDGE_TWICE(sum)                    \
  "smmlar " sum ", " sum ", r8, " sum "\n"  \
  "add " sum ", " sum ", " sum ", asr #31\n"
#define MIDGE_OUTPUT(sum, multiply)        \
  "add " sum ", r11\n"                     \
  multiply(sum)                            \
  "smmlsr " sum ", " sum ", r10, r6\n"     \
  "usat " sum ", #16, " sum "\n"           \
  "uqsub16 " sum ", r7, " sum "\n"         \
  "rsb " sum ", " sum ", r7, lsr #16\n"
#define MIDGE_STORE_PAIR(name, multiply, store, bytes)                         \
  __attribute__((naked, noinline)) void name(const PairOutputs& /*outputs*/) { \
    __asm__(                                                                   \
        "push {r4-r8, r10, r11, lr}\n"                                         \
        "ldm r0, {r0-r7}\n"                                                    \
        "1: ldr lr, [r0, #4]\n"                                                \
        "ldr r12, [r0], #8\n"                                                  \
        "ldr r8, [r1]\n"                                                       \
        "ldr r10, [r1, #4]\n"                                                  \
        "ldr r11, [r2]\n"                                                      \
        "uxtab r1, r1, r5\n"                                                   \
        "uxtab r2, r2, r5, ror #8\n"                                           \
        MIDGE_OUTPUT("lr", multiply)                                           \
        store " lr, [r4], #" bytes "\n"                                        \
        MIDGE_OUTPUT("r12", multiply)                                          \
        store " r12, [r3], #" bytes "\n"                                       \
        "subs r5, r5, #0x10000\n"                                              \
        "bhs 1b\n"                                                             \
        "pop {r4-r8, r10, r11, pc}\n");                                        \
  }

MIDGE_STORE_PAIR(StoreBytesRoundedTwice, MIDGE_TWICE, "strb", "1")
MIDGE_STORE_PAIR(StoreInt16RoundedTwice, MIDGE_TWICE, "strh", "2")
MIDGE_STORE_PAIR(StoreInt16RoundedOnce, MIDGE_ONCE, "strh", "2")
// clang-format on
#undef MIDGE_ONCE
#undef MIDGE_TWICE
#undef MIDGE_OUTPUT
#undef MIDGE_STORE_PAIR

#else

namespace {

template <typename Output, bool kRoundsOnce>
void Store(const PairOutputs& outputs) {
  const int32_t lowest = outputs.highest - outputs.span;
  for (uint32_t channel = 0; channel <= outputs.last_channel; ++channel) {
    const FastScale scale = outputs.scales[channel * outputs.scale_step / sizeof(FastScale)];
    const int32_t bias = outputs.bias[channel * outputs.bias_step / sizeof(int32_t)];
    const auto finish = [&](int32_t sum) {
      sum = AddWrapping(sum, bias);
      sum = kRoundsOnce ? Smmla(sum, scale.fraction, sum) : Smmlar(sum, scale.fraction, sum);
      if (!kRoundsOnce) sum = AddWrapping(sum, sum >> 31);
      const int32_t raised = Smmlsr(sum, scale.power, outputs.raised_zero_point);
      return static_cast<Output>(lowest + Clamp<int32_t>(raised, 0, outputs.span));
    };
    if (outputs.second != outputs.first) {
      static_cast<Output*>(outputs.second)[channel] = finish(outputs.sums[2 * channel + 1]);
    }
    static_cast<Output*>(outputs.first)[channel] = finish(outputs.sums[2 * channel]);
  }
}

}  // namespace

void StoreBytesRoundedTwice(const PairOutputs& outputs) { Store<uint8_t, false>(outputs); }
void StoreInt16RoundedTwice(const PairOutputs& outputs) { Store<int16_t, false>(outputs); }
void StoreInt16RoundedOnce(const PairOutputs& outputs) { Store<int16_t, true>(outputs); }

#endif

}  // namespace midge::dsp
