#include "kernels/dsp/panel.h"

#include "kernels/dsp/simd.h"

namespace midge::dsp {
namespace {

MIDGE_INLINE void StoreGroup(PanelGroup* group, int32_t even, int32_t odd) {
  StoreWord(group->values, even);
  StoreWord(group->values + 2, odd);
}

MIDGE_INLINE void PackGroup(PanelGroup* group, const int8_t* from, int32_t offsets) {
  const int32_t word = LoadWord(from);
  StoreGroup(group, Sxtab16(offsets, word), Sxtab16Ror8(offsets, word));
}

MIDGE_INLINE void PackGroup(PanelGroup* group, const uint8_t* from, int32_t offsets) {
  const int32_t word = LoadWord(from);
  StoreGroup(group, Uxtab16(offsets, word), Uxtab16Ror8(offsets, word));
}

MIDGE_INLINE void PackGroup(PanelGroup* group, const int16_t* from, int32_t /*offsets*/) {
  const int32_t low = LoadWord(from);
  const int32_t high = LoadWord(from + 2);
  StoreGroup(group, PackBottoms(low, high), PackTops(low, high));
}

template <typename T>
MIDGE_INLINE void Pack(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count) {
  const int32_t offsets = sizeof(T) == 1 ? BothHalves(-copy.zero_point) : 0;
  const auto widen = [&](T value)
                         MIDGE_INLINE_LAMBDA { return static_cast<int16_t>(value + offsets); };
  const auto* pixel = static_cast<const T*>(input);
  for (uint32_t slot = copy.first_slot;; pixel += copy.input_step) {
    const uint32_t step = copy.StepOf(slot);
    PanelGroup* group = copy.GroupsOf(slot) + first / 4 * step;
    const T* from = pixel;
    uint32_t left = count;
    if (const uint32_t lane = first % 4; lane != 0) {
      if (lane == 1) group->values[2] = widen(*from++), --left;
      if (lane != 3 && left != 0) group->values[1] = widen(*from++), --left;
      if (left != 0) group->values[3] = widen(*from++), --left;
      group += step;
    }
    if (left >= 4) {
      const T* const end = from + (left & ~3U);
      do {
        PackGroup(group, from, offsets);
        group += step;
        from += 4;
      } while (from != end);
    }
    left %= 4;
    if (left != 0) {
      group->values[0] = widen(from[0]);
      if (left >= 2) group->values[2] = widen(from[1]);
      if (left == 3) group->values[1] = widen(from[2]);
    }
    if (++slot == copy.end_slot) return;
  }
}

}  // namespace

void PackInt8(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count) {
  Pack<int8_t>(copy, input, first, count);
}

void PackUint8(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count) {
  Pack<uint8_t>(copy, input, first, count);
}

void PackInt16(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count) {
  Pack<int16_t>(copy, input, first, count);
}

void ClearPanel(const PanelCopy& copy, uint32_t count) {
  for (uint32_t slot = copy.first_slot; slot < copy.end_slot; ++slot) {
    const uint32_t step = copy.StepOf(slot);
    PanelGroup* group = copy.GroupsOf(slot);
    uint32_t groups = (count + 3) / 4;
    do {
      StoreGroup(group, 0, 0);
      group += step;
    } while (--groups != 0);
  }
}

// Two channels at a time. Where their number is odd, the last is worked out twice.
#if MIDGE_DSP_ASM

static_assert(offsetof(PanelProduct, accumulate) == 32);

// r0 panel   r1 the first channel's weights   r2 row_bytes   r3 weight_offsets   r4, r5 inputs
// r6, r7 the two channels' weights   r10, r11 the first channel's sums   r12, lr the second's
// The frame: 0 sums, 4 sums_row_bytes, 8 channels left, 12 the groups that the first turn skips,
// 16 accumulate, 20 the loop's last r0, 24 the values after the last group, 28 panel, 32 the step
// from the end of one channel's weights to the channel after the next.
// clang-format off
#define MIDGE_PAIR_SUMS(extend, rotation)    \
  extend " r8, r3, r6" rotation "\n"         \
  "smlad r10, r4, r8, r10\n"                 \
  "smlad r11, r5, r8, r11\n"                 \
  extend " r8, r3, r7" rotation "\n"         \
  "smlad r12, r4, r8, r12\n"                 \
  "smlad lr, r5, r8, lr\n"
#define MIDGE_PAIR_GROUP(extend, loop_test) \
  "ldr r7, [r1, r2]\n"                      \
  "ldr r6, [r1], #4\n"                      \
  "ldr r5, [r0, #8]\n"                      \
  "ldr r4, [r0], #4\n"                      \
  MIDGE_PAIR_SUMS(extend, "")               \
  "ldr r5, [r0, #8]\n"                      \
  "ldr r4, [r0], #12\n"                     \
  loop_test                                 \
  MIDGE_PAIR_SUMS(extend, ", ror #8")
#define MIDGE_LONE_GROUP(extend, loop_test) \
  "ldr r7, [r1, r2]\n"                      \
  "ldr r6, [r1], #4\n"                      \
  "ldr r5, [r0, #4]\n"                      \
  "ldr r4, [r0], #8\n"                      \
  loop_test                                 \
  extend " r8, r3, r6\n"                    \
  "smlad r10, r4, r8, r10\n"                \
  extend " r8, r3, r7\n"                    \
  "smlad r12, r4, r8, r12\n"                \
  extend " r8, r3, r6, ror #8\n"            \
  "smlad r10, r5, r8, r10\n"                \
  extend " r8, r3, r7, ror #8\n"            \
  "smlad r12, r5, r8, r12\n"
#define MIDGE_IF_PAIR(text) text
#define MIDGE_IF_LONE(text)
#define MIDGE_VALUE(load, offset, if_pair)   \
  load " r7, [r1, r2]\n"                     \
  load " r6, [r1], #1\n"                     \
  "ldrh r4, [r0, #" offset "]\n"             \
  if_pair("ldrh r5, [r0, #" offset " + 8]\n") \
  "add r6, r3\n"                             \
  "add r7, r3\n"                             \
  "smlabb r10, r4, r6, r10\n"                \
  "smlabb r12, r4, r7, r12\n"                \
  if_pair("smlabb r11, r5, r6, r11\n smlabb lr, r5, r7, lr\n")
#define MIDGE_MULTIPLY(name, group, group_shift, if_pair, extend, load)                    \
  __attribute__((naked, noinline)) void name(const PanelProduct& /*product*/) {            \
    __asm__(                                                                               \
        "push {r4-r8, r10, r11, lr}\n"                                                     \
        "ldm r0, {r0-r8}\n"                                                                \
        "rsb lr, r7, r2, lsl #1\n"                                                         \
        "mov r12, r0\n"                                                                    \
        "and r11, r7, #3\n"                                                                \
        "lsrs r7, r7, #2\n"                                                                \
        "add r10, r0, r7, lsl #" group_shift "\n"                                          \
        "negs r7, r7\n"                                                                    \
        "ite ne\n"                                                                         \
        "andne r7, r7, #3\n"                                                               \
        "moveq r7, #4\n"                                                                   \
        "push {r4-r8, r10-r12, lr}\n"                                                      \
        "cmp r6, #1\n"                                                                     \
        "bne 1f\n"                                                                         \
        "0: movs r2, #0\n"                                                                 \
        "1: ldr r6, [sp, #16]\n"                                                           \
        "ldr r7, [sp, #12]\n"                                                              \
        "ldr r0, [sp, #28]\n"                                                              \
        "cmp r6, #0\n"                                                                     \
        "bne 10f\n"                                                                        \
        "mov r10, r6\n"                                                                    \
        "mov r12, r6\n"                                                                    \
        if_pair("mov r11, r6\n mov lr, r6\n")                                              \
        "11: tbb [pc, r7]\n"                                                               \
        "2: .byte (3f - 2b) / 2, (4f - 2b) / 2, (5f - 2b) / 2, (6f - 2b) / 2\n"            \
        ".byte (7f - 2b) / 2, 0\n"                                                         \
        "3:\n" group(extend, "")                                                           \
        "4:\n" group(extend, "")                                                           \
        "5:\n" group(extend, "")                                                           \
        "6:\n" group(extend, "ldr r8, [sp, #20]\n cmp r0, r8\n")                           \
        "bne 3b\n"                                                                         \
        "7: ldr r8, [sp, #24]\n"                                                           \
        "cmp r8, #1\n"                                                                     \
        "blo 8f\n"                                                                         \
        MIDGE_VALUE(load, "0", if_pair)                                                    \
        "beq 8f\n"                                                                         \
        MIDGE_VALUE(load, "4", if_pair)                                                    \
        "cmp r8, #2\n"                                                                     \
        "beq 8f\n"                                                                         \
        MIDGE_VALUE(load, "2", if_pair)                                                    \
        "8: ldr r4, [sp]\n"                                                                \
        "ldr r5, [sp, #4]\n"                                                               \
        "ldr r6, [sp, #8]\n"                                                               \
        "ldr r7, [sp, #32]\n"                                                              \
        "adds r0, r4, r5\n"                                                                \
        "str r10, [r4]\n"                                                                  \
        "str r12, [r0]\n"                                                                  \
        if_pair("str r11, [r4, #4]\n str lr, [r0, #4]\n")                                  \
        "add r0, r5\n"                                                                     \
        "add r1, r7\n"                                                                     \
        "subs r6, #2\n"                                                                    \
        "str r0, [sp]\n"                                                                   \
        "str r6, [sp, #8]\n"                                                               \
        "cmp r6, #1\n"                                                                     \
        "bgt 1b\n"                                                                         \
        "beq 0b\n"                                                                         \
        "add sp, #36\n"                                                                    \
        "pop {r4-r8, r10, r11, pc}\n"                                                      \
        "10: ldr r4, [sp]\n"                                                               \
        "ldr r5, [sp, #4]\n"                                                               \
        "add r5, r4\n"                                                                     \
        "ldr r10, [r4]\n"                                                                  \
        "ldr r12, [r5]\n"                                                                  \
        if_pair("ldr r11, [r4, #4]\n ldr lr, [r5, #4]\n")                                  \
        "b 11b\n");                                                                        \
  }

MIDGE_MULTIPLY(MultiplyPairByInt8, MIDGE_PAIR_GROUP, "4", MIDGE_IF_PAIR, "sxtab16", "ldrsb")
MIDGE_MULTIPLY(MultiplyPairByUint8, MIDGE_PAIR_GROUP, "4", MIDGE_IF_PAIR, "uxtab16", "ldrb")
MIDGE_MULTIPLY(MultiplyLoneByInt8, MIDGE_LONE_GROUP, "3", MIDGE_IF_LONE, "sxtab16", "ldrsb")
MIDGE_MULTIPLY(MultiplyLoneByUint8, MIDGE_LONE_GROUP, "3", MIDGE_IF_LONE, "uxtab16", "ldrb")
// clang-format on
#undef MIDGE_PAIR_SUMS
#undef MIDGE_PAIR_GROUP
#undef MIDGE_LONE_GROUP
#undef MIDGE_IF_PAIR
#undef MIDGE_IF_LONE
#undef MIDGE_VALUE
#undef MIDGE_MULTIPLY

#else

namespace {

template <typename Weight, uint32_t kPixels>
void Multiply(const PanelProduct& product) {
  const int32_t offsets = product.weight_offsets;
  for (uint32_t channel = 0; channel < product.channels; ++channel) {
    const auto* weights =
        reinterpret_cast<const Weight*>(product.weights) + channel * product.row_bytes;
    int32_t* const row = product.sums + channel * product.sums_row_bytes / 4;
    int32_t sums[kPixels];
    for (uint32_t pixel = 0; pixel < kPixels; ++pixel) {
      sums[pixel] = product.accumulate != 0 ? row[pixel] : 0;
    }
    const PanelGroup* group = product.panel;
    for (uint32_t left = product.count / 4; left != 0; --left, weights += 4, group += kPixels) {
      PanelGroup wide;
      PackGroup(&wide, weights, offsets);
      for (uint32_t pixel = 0; pixel < kPixels; ++pixel) {
        const int16_t* values = group[pixel].values;
        sums[pixel] = Smlad(LoadWord(values), LoadWord(wide.values), sums[pixel]);
        sums[pixel] = Smlad(LoadWord(values + 2), LoadWord(wide.values + 2), sums[pixel]);
      }
    }
    for (uint32_t pixel = 0; pixel < kPixels; ++pixel) {
      for (uint32_t lane = 0; lane < product.count % 4; ++lane) {
        sums[pixel] = Smlabb(group[pixel].values[lane % 2 * 2 + lane / 2],
                             weights[lane] + Bottom(offsets), sums[pixel]);
      }
      row[pixel] = sums[pixel];
    }
  }
}

}  // namespace

void MultiplyPairByInt8(const PanelProduct& product) { Multiply<int8_t, 2>(product); }
void MultiplyPairByUint8(const PanelProduct& product) { Multiply<uint8_t, 2>(product); }
void MultiplyLoneByInt8(const PanelProduct& product) { Multiply<int8_t, 1>(product); }
void MultiplyLoneByUint8(const PanelProduct& product) { Multiply<uint8_t, 1>(product); }

#endif

}  // namespace midge::dsp
