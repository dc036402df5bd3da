#include "kernels/dsp/planes.h"

#include <stddef.h>

#include "kernels/dsp/simd.h"

namespace midge::dsp {
namespace {

template <typename Value>
MIDGE_INLINE void GatherChannel(const GatherJob& job, const uint8_t* source, uint8_t* plane) {
  const uint32_t step = job.pixel_step;
  const int32_t zero_point = sizeof(Value) == 1 ? job.zero_point : 0;
  for (uint32_t line = 0; line < job.lines; ++line) {
    const uint8_t* pixels = source + line * job.line_step;
    uint8_t* to = plane + line * job.pitch_bytes;
    const uint8_t* end = to + job.width * sizeof(int16_t);
    uint32_t offset = 0;
    do {
      StoreUnaligned(to, static_cast<int16_t>(LoadUnaligned<Value>(pixels + offset) - zero_point));
      offset += step;
      to += sizeof(int16_t);
    } while (to != end);
  }
}

template <typename Unit>
MIDGE_INLINE void ScatterUnits(const ScatterJob& job, const uint8_t* results, uint8_t* target) {
  const uint32_t step = job.pixel_step;
  for (uint32_t line = 0; line < job.lines; ++line) {
    const uint8_t* from = results + line * job.results_pitch;
    uint8_t* pixels = target + line * job.line_step;
    for (uint32_t index = 0; index < job.width; ++index) {
      StoreUnaligned(pixels + index * step, LoadUnaligned<Unit>(from + index * 4));
    }
  }
}

}  // namespace

void GatherChannelInt8(const GatherJob& job, const uint8_t* source) {
  GatherChannel<int8_t>(job, source, job.first);
}

void GatherChannelUint8(const GatherJob& job, const uint8_t* source) {
  GatherChannel<uint8_t>(job, source, job.first);
}

void GatherChannelInt16(const GatherJob& job, const uint8_t* source) {
  GatherChannel<int16_t>(job, source, job.first);
}

#if MIDGE_DSP_ASM

static_assert(sizeof(GatherJob) == 32 && sizeof(ScatterJob) == 24);

// r1 is the source and r6 its step, r2 to r5 the planes, r7 the negated zero point twice, r8 and
// r10 two pixels, r12 the pairs left and lr the lines left. A line that starts or ends in the
// middle of a word is paired with a pixel of zero points.
// clang-format off
#define PAIRS "[sp, #0]"
#define LEAD_STEP "[sp, #4]"
#define TRAILS "[sp, #8]"
#define SOURCE_SKIP "[sp, #12]"
#define PLANE_SKIP "[sp, #16]"

#define GATHER_WORDS(store_pair, skip_other_planes)                                \
  __asm__(                                                                         \
      "push {r4-r8, r10, r11, lr}\n"                                               \
      "ldm r0, {r2, r3, r6, r7, r8, r10, r11, r12}\n"                              \
      "mov lr, r8\n"                                                               \
      "ubfx r4, r2, #1, #1\n"          /* Whether a line starts in mid-word. */    \
      "add r0, r10, r4\n"                                                          \
      "and r5, r0, #1\n"               /* Whether it ends in mid-word. */          \
      "lsrs r0, r0, #1\n"                                                          \
      "sub r10, r10, r5\n"                                                         \
      "mls r11, r10, r6, r11\n"                                                    \
      "sub r12, r12, r0, lsl #2\n"                                                 \
      "sub r12, r12, r5, lsl #2\n"                                                 \
      "muls r4, r6, r4\n"                                                          \
      "push {r0, r4, r5, r11, r12}\n"                                              \
      "uxtb r0, r7\n"                                                              \
      "orr r0, r0, r0, lsl #8\n"                                                   \
      "orr r0, r0, r0, lsl #16\n"      /* The pixel of zero points. */             \
      "negs r7, r7\n"                                                              \
      "pkhbt r7, r7, r7, lsl #16\n"                                                \
      "bic r2, r2, #2\n"                                                           \
      "add r4, r2, r3, lsl #1\n"                                                   \
      "adds r5, r4, r3\n"                                                          \
      "add r3, r2\n"                                                               \
      "1:\n"                                                                       \
      "ldr r12, " PAIRS "\n"                                                       \
      "ldr r11, " LEAD_STEP "\n"                                                   \
      "ldr r10, [r1]\n"                                                            \
      "mov r8, r0\n"                                                               \
      "add r1, r11\n"                                                              \
      "cmp r11, #0\n"                                                              \
      "bne 3f\n"                                                                   \
      "cmp r12, #0\n"                                                              \
      "beq 4f\n"                                                                   \
      "2:\n"                                                                       \
      "ldr r8, [r1]\n"                                                             \
      "ldr r10, [r1, r6]\n"                                                        \
      "add r1, r1, r6, lsl #1\n"                                                   \
      "3:\n"                                                                       \
      store_pair("r10")                                                            \
      "subs r12, #1\n"                                                             \
      "bne 2b\n"                                                                   \
      "4:\n"                                                                       \
      "ldr r11, " TRAILS "\n"                                                      \
      "ldr r12, " SOURCE_SKIP "\n"                                                 \
      "cmp r11, #0\n"                                                              \
      "beq 5f\n"                                                                   \
      "ldr r8, [r1]\n"                                                             \
      store_pair("r0")                                                             \
      "5:\n"                                                                       \
      "ldr r11, " PLANE_SKIP "\n"                                                  \
      "add r1, r12\n"                                                              \
      "add r2, r11\n"                                                              \
      "add r3, r11\n"                                                              \
      skip_other_planes                                                            \
      "subs lr, #1\n"                                                              \
      "bne 1b\n"                                                                   \
      "add sp, #20\n"                                                              \
      "pop {r4-r8, r10, r11, pc}\n")

#define STORE_BYTE_PAIR(widen, second)         \
  "pkhbt r11, r8, " second ", lsl #16\n"       \
  "pkhtb r8, " second ", r8, asr #16\n"        \
  widen " r10, r7, r11\n"                      \
  "str r10, [r2], #4\n"                        \
  widen " r10, r7, r11, ror #8\n"              \
  "str r10, [r3], #4\n"                        \
  widen " r10, r7, r8\n"                       \
  "str r10, [r4], #4\n"                        \
  widen " r10, r7, r8, ror #8\n"               \
  "str r10, [r5], #4\n"
#define STORE_INT8_PAIR(second) STORE_BYTE_PAIR("sxtab16", second)
#define STORE_UINT8_PAIR(second) STORE_BYTE_PAIR("uxtab16", second)

#define STORE_INT16_PAIR(second)               \
  "pkhbt r11, r8, " second ", lsl #16\n"       \
  "pkhtb r8, " second ", r8, asr #16\n"        \
  "str r11, [r2], #4\n"                        \
  "str r8, [r3], #4\n"

__attribute__((naked)) void GatherWordsInt8(const GatherJob& /*job*/, const uint8_t* /*source*/) {
  GATHER_WORDS(STORE_INT8_PAIR, "add r4, r11\n" "add r5, r11\n");
}

__attribute__((naked)) void GatherWordsUint8(const GatherJob& /*job*/, const uint8_t* /*source*/) {
  GATHER_WORDS(STORE_UINT8_PAIR, "add r4, r11\n" "add r5, r11\n");
}

__attribute__((naked)) void GatherWordsInt16(const GatherJob& /*job*/, const uint8_t* /*source*/) {
  GATHER_WORDS(STORE_INT16_PAIR, "");
}

namespace {

// r1 is the target and r6 its step, r2 the results, r5 the lines left, and r3 and r7 the skips from
// a line's end. A line's odd word goes first.
#define SCATTER(load, store)                    \
  __asm__(                                      \
      "push {r4-r8, lr}\n"                      \
      "ldm r0, {r0, r3, r4, r5, r6, r7}\n"      \
      "add r2, r0\n"                            \
      "sub r3, r3, r4, lsl #2\n"                \
      "mls r7, r4, r6, r7\n"                    \
      "1:\n"                                    \
      "lsrs r0, r4, #1\n"                       \
      "bcc 2f\n"                                \
      load " r12, [r2], #4\n"                   \
      store " r12, [r1]\n"                      \
      "add r1, r1, r6\n"                        \
      "beq 3f\n"                                \
      "2:\n"                                    \
      load " lr, [r2, #4]\n"                    \
      load " r12, [r2], #8\n"                   \
      store " lr, [r1, r6]\n"                   \
      store " r12, [r1]\n"                      \
      "add r1, r1, r6, lsl #1\n"                \
      "subs r0, #1\n"                           \
      "bne 2b\n"                                \
      "3:\n"                                    \
      "add r2, r3\n"                            \
      "add r1, r7\n"                            \
      "subs r5, #1\n"                           \
      "bne 1b\n"                                \
      "pop {r4-r8, pc}\n")

__attribute__((naked, noinline)) void ScatterWords(const ScatterJob& /*job*/, uint8_t* /*target*/,
                                                   uint32_t /*first_byte*/) {
  SCATTER("ldr", "str");
}

__attribute__((naked, noinline)) void ScatterBytes(const ScatterJob& /*job*/, uint8_t* /*target*/,
                                                   uint32_t /*first_byte*/) {
  SCATTER("ldrb", "strb");
}
// clang-format on

}  // namespace

#else

void GatherWordsInt8(const GatherJob& job, const uint8_t* source) {
  for (uint32_t lane = 0; lane < 4; ++lane) {
    GatherChannel<int8_t>(job, source + lane, job.first + lane * job.plane_bytes);
  }
}

void GatherWordsUint8(const GatherJob& job, const uint8_t* source) {
  for (uint32_t lane = 0; lane < 4; ++lane) {
    GatherChannel<uint8_t>(job, source + lane, job.first + lane * job.plane_bytes);
  }
}

void GatherWordsInt16(const GatherJob& job, const uint8_t* source) {
  for (uint32_t lane = 0; lane < 2; ++lane) {
    GatherChannel<int16_t>(job, source + 2 * lane, job.first + lane * job.plane_bytes);
  }
}

namespace {

void ScatterWords(const ScatterJob& job, uint8_t* target, uint32_t first_byte) {
  ScatterUnits<int32_t>(job, job.results + first_byte, target);
}

void ScatterBytes(const ScatterJob& job, uint8_t* target, uint32_t first_byte) {
  ScatterUnits<uint8_t>(job, job.results + first_byte, target);
}

}  // namespace

#endif

void Scatter(const ScatterJob& job, uint8_t* target, uint32_t bytes) {
  if (bytes == 4) return ScatterWords(job, target, 0);
  for (uint32_t byte = 0; byte < bytes; ++byte) ScatterBytes(job, target + byte, byte);
}

}  // namespace midge::dsp
