#include "kernels/dsp/panel.h"

#include "kernels/dsp/simd.h"

namespace midge::dsp {
namespace {

MIDGE_INLINE void StoreGroup(PanelGroup* group, int32_t even, int32_t odd) {
  group->words[0] = even;
  group->words[1] = odd;
}

#if !MIDGE_DSP_ASM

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

#endif

// Packs whole groups of two pixels, at least one of each, and moves past them. The two may be
// the same one.
template <typename T>
MIDGE_INLINE void PackGroups(PanelGroup*& to_a, PanelGroup*& to_b, const T*& a, const T*& b,
                             uint32_t groups, int32_t offsets) {
#if MIDGE_DSP_ASM
  // Compilers scatter the loads, which then take two cycles each, and count with a comparison.
  int32_t p, q, r;
  // clang-format off
#define MIDGE_PACK_BYTES(extend, from, to)    \
  "ldr %[p], [%[" from "]], #4\n"             \
  extend " %[r], %[s], %[p], ror #8\n"        \
  extend " %[p], %[s], %[p]\n"                \
  "str %[r], [%[" to "], #4]\n"               \
  "str %[p], [%[" to "]], #16\n"
#define MIDGE_PACK_INT8(from, to) MIDGE_PACK_BYTES("sxtab16", from, to)
#define MIDGE_PACK_UINT8(from, to) MIDGE_PACK_BYTES("uxtab16", from, to)
#define MIDGE_PACK_HALVES(from, to)           \
  "ldr %[q], [%[" from "], #4]\n"             \
  "ldr %[p], [%[" from "]], #8\n"             \
  "pkhtb %[r], %[q], %[p], asr #16\n"         \
  "pkhbt %[p], %[p], %[q], lsl #16\n"         \
  "str %[r], [%[" to "], #4]\n"               \
  "str %[p], [%[" to "]], #16\n"
#define MIDGE_PACK(group, ...)                                                               \
  __asm__ volatile("cmp %[to_a], %[to_b]\n beq 2f\n"                                         \
                   "1:\n" group("a", "to_a") group("b", "to_b")                              \
                   "subs %[groups], #1\n bne 1b\n b 3f\n"                                    \
                   "2:\n" group("a", "to_a")                                                 \
                   "subs %[groups], #1\n bne 2b\n"                                           \
                   "mov %[b], %[a]\n mov %[to_b], %[to_a]\n 3:\n"                            \
                   : [to_a] "+&r"(to_a), [to_b] "+&r"(to_b), [a] "+&r"(a), [b] "+&r"(b),     \
                     [groups] "+&r"(groups), [p] "=&r"(p), [q] "=&r"(q), [r] "=&r"(r)        \
                   : __VA_ARGS__                                                             \
                   : "cc", "memory")
  // clang-format on
  if constexpr (sizeof(T) == 2) {
    static_cast<void>(offsets);
    MIDGE_PACK(MIDGE_PACK_HALVES, );
  } else if constexpr (static_cast<T>(-1) < 0) {
    MIDGE_PACK(MIDGE_PACK_INT8, [s] "r"(offsets));
  } else {
    MIDGE_PACK(MIDGE_PACK_UINT8, [s] "r"(offsets));
  }
#undef MIDGE_PACK_BYTES
#undef MIDGE_PACK_INT8
#undef MIDGE_PACK_UINT8
#undef MIDGE_PACK_HALVES
#undef MIDGE_PACK
#else
  for (; groups != 0; --groups, to_a += 2, to_b += 2, a += 4, b += 4) {
    PackGroup(to_a, a, offsets);
    PackGroup(to_b, b, offsets);
  }
#endif
}

// Takes two pixels at a time; where their number is odd, it takes the last one twice.
template <typename T>
MIDGE_INLINE void Pack(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count) {
  const int32_t offsets = sizeof(T) == 1 ? BothHalves(-copy.zero_point) : 0;
  const auto* pixel = static_cast<const T*>(input);
  PanelGroup* start = copy.GroupsOf(copy.first_slot) + first / 4 * 2;
  const uint32_t to_next = copy.first_slot % 2 == 0 ? 1 : copy.pair_groups - 1;
  for (uint32_t pixels = copy.end_slot - copy.first_slot;; pixels -= 2) {
    const T* a = pixel;
    const T* b = a;
    PanelGroup* to_a = start;
    PanelGroup* to_b = start;
    if (pixels != 1) {
      b += copy.input_step;
      to_b += to_next;
    }
    const auto copy_value = [&](uint32_t place) MIDGE_INLINE_LAMBDA {
      const T of_a = *a++;
      const T of_b = *b++;
      to_a->values[place] = static_cast<int16_t>(of_a + offsets);
      to_b->values[place] = static_cast<int16_t>(of_b + offsets);
    };
    uint32_t left = count;
    if (const uint32_t lane = first % 4; lane != 0) {
      if (lane == 1) copy_value(2), --left;
      if (lane != 3 && left != 0) copy_value(1), --left;
      if (left != 0) copy_value(3), --left;
      to_a += 2;
      to_b += 2;
    }
    if (left >= 4) PackGroups(to_a, to_b, a, b, left / 4, offsets);
    left %= 4;
    if (left != 0) {
      copy_value(0);
      if (left >= 2) copy_value(2);
      if (left == 3) copy_value(1);
    }
    if (pixels <= 2) return;
    pixel += 2 * copy.input_step;
    start += copy.pair_groups;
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
    PanelGroup* group = copy.GroupsOf(slot);
    uint32_t groups = (count + 3) / 4;
    do {
      StoreGroup(group, 0, 0);
      group += 2;
    } while (--groups != 0);
  }
}

// Two channels at a time. Where their number is odd, the last is worked out twice.
#if MIDGE_DSP_ASM

static_assert(offsetof(PanelProduct, accumulate) == 28);

// r0 panel   r1 the first channel's weights   r2 row_bytes   r3 weight_offsets   r4, r5 inputs
// r6, r7 the two channels' weights   r10, r11 the first channel's sums   r12, lr the second's
// The frame: 0 sums, 4 the last channel's sums, 8 the groups that the first turn skips,
// 12 accumulate, 16 the loop's last r0, 20 the values after the last group, 24 panel, 28 the step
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
  "ldr r4, [r0], #16\n"                      \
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
#define MIDGE_MULTIPLY(name, group, if_pair, extend, load)                      \
  __attribute__((naked, noinline)) void name(const PanelProduct& /*product*/) { \
    __asm__(                                                                    \
        "push {r4-r8, r10, r11, lr}\n"                                          \
        "ldm r0, {r0-r7}\n"                                                     \
        "rsb lr, r6, r2, lsl #1\n"                                              \
        "and r10, r6, #3\n"                                                     \
        "lsrs r6, r6, #2\n"                                                     \
        "add r8, r0, r6, lsl #4\n"                                              \
        "negs r6, r6\n"                                                         \
        "ite ne\n"                                                              \
        "andne r6, r6, #3\n"                                                    \
        "moveq r6, #4\n"                                                        \
        "mov r12, r0\n"                                                         \
        "subs r0, r5, #1\n"                                                     \
        "add r5, r4, r0, lsl #3\n"                                              \
        "push {r4-r8, r10, r12, lr}\n"                                          \
        "bne 1f\n"                                                              \
        "0: movs r2, #0\n"                                                      \
        "1: ldr r10, [sp, #12]\n"                                               \
        "ldr r7, [sp, #8]\n"                                                    \
        "ldr r0, [sp, #24]\n"                                                   \
        "movs r12, r10\n"                                                       \
        "bne 10f\n"                                                             \
        if_pair("mov r11, r10\n mov lr, r10\n")                                 \
        "11: tbb [pc, r7]\n"                                                    \
        "2: .byte (3f - 2b) / 2, (4f - 2b) / 2, (5f - 2b) / 2, (6f - 2b) / 2\n" \
        ".byte (7f - 2b) / 2, 0\n"                                              \
        "3:\n" group(extend, "")                                                \
        "4:\n" group(extend, "")                                                \
        "5:\n" group(extend, "")                                                \
        "6:\n" group(extend, "ldr r8, [sp, #16]\n cmp r0, r8\n")                \
        "bne 3b\n"                                                              \
        "7: ldr r8, [sp, #20]\n"                                                \
        "cmp r8, #1\n"                                                          \
        "bhs 12f\n"                                                             \
        "8: ldr r4, [sp]\n"                                                     \
        "ldr r6, [sp, #4]\n"                                                    \
        "ldr r7, [sp, #28]\n"                                                   \
        if_pair("str r11, [r4, #4]\n str lr, [r4, #12]\n")                      \
        "str r12, [r4, #8]\n"                                                   \
        "str r10, [r4], #16\n"                                                  \
        "str r4, [sp]\n"                                                        \
        "add r1, r7\n"                                                          \
        "cmp r4, r6\n"                                                          \
        "blo 1b\n"                                                              \
        "beq 0b\n"                                                              \
        "add sp, #32\n"                                                         \
        "pop {r4-r8, r10, r11, pc}\n"                                           \
        "10: ldr r10, [r4]\n"                                                   \
        "ldr r12, [r4, #8]\n"                                                   \
        if_pair("ldr r11, [r4, #4]\n ldr lr, [r4, #12]\n")                      \
        "b 11b\n"                                                               \
        "12:\n" MIDGE_VALUE(load, "0", if_pair)                                 \
        "beq 8b\n"                                                              \
        MIDGE_VALUE(load, "4", if_pair)                                         \
        "cmp r8, #2\n"                                                          \
        "beq 8b\n"                                                              \
        MIDGE_VALUE(load, "2", if_pair)                                         \
        "b 8b\n");                                                              \
  }

MIDGE_MULTIPLY(MultiplyPairByInt8, MIDGE_PAIR_GROUP, MIDGE_IF_PAIR, "sxtab16", "ldrsb")
MIDGE_MULTIPLY(MultiplyPairByUint8, MIDGE_PAIR_GROUP, MIDGE_IF_PAIR, "uxtab16", "ldrb")
MIDGE_MULTIPLY(MultiplyLoneByInt8, MIDGE_LONE_GROUP, MIDGE_IF_LONE, "sxtab16", "ldrsb")
MIDGE_MULTIPLY(MultiplyLoneByUint8, MIDGE_LONE_GROUP, MIDGE_IF_LONE, "uxtab16", "ldrb")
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
    int32_t* const row = product.sums + 2 * channel;
    int32_t sums[kPixels];
    for (uint32_t pixel = 0; pixel < kPixels; ++pixel) {
      sums[pixel] = product.accumulate != 0 ? row[pixel] : 0;
    }
    const PanelGroup* group = product.panel;
    for (uint32_t left = product.count / 4; left != 0; --left, weights += 4, group += 2) {
      PanelGroup wide;
      PackGroup(&wide, weights, offsets);
      for (uint32_t pixel = 0; pixel < kPixels; ++pixel) {
        sums[pixel] = Smlad(group[pixel].words[0], wide.words[0], sums[pixel]);
        sums[pixel] = Smlad(group[pixel].words[1], wide.words[1], sums[pixel]);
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
