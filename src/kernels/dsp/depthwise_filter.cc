#include "kernels/dsp/depthwise_filter.h"

#include <stddef.h>

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/simd.h"

namespace midge::dsp {

#if MIDGE_DSP_ASM

static_assert(sizeof(FilterJob) == 36 && offsetof(FilterJob, zero_point) == 16);
static_assert(sizeof(RecordHeader) == 16 && kRecord3x3Bytes == 40);
static_assert(kPackedHeaderBytes == 12 && kPackedRecordBytes == 36 && kPackedShift == 11);

// r0 is the place in the plane, r1 that in the record, r2 to r7 the six sums, r8 and r10 the taps,
// and r11, r12 and lr pairs of inputs. r9 is left alone, as some platforms reserve it.
// clang-format off
#define RESULT "[sp, #0]"
#define LINE_END "[sp, #4]"
#define LAST_END "[sp, #8]"
#define JOB_PLANE "[sp, #12]"
#define JOB_RECORD "[sp, #16]"
#define JOB_RESULTS "[sp, #20]"
#define JOB_CHANNELS "[sp, #24]"
#define JOB_ZERO_POINT "[sp, #28]"
#define JOB_LINE_BYTES "[sp, #32]"
#define JOB_TOTAL_BYTES "[sp, #36]"
#define JOB_LINE_SKIP "[sp, #40]"
#define JOB_PLANE_STEP "[sp, #44]"
#define STRIDE "[sp, #48]"
#define VALUE_BYTES "[sp, #52]"

// Each segment macro takes the code that loads its taps. It adds to the sums; or, given START, to
// the bias in r7.
#define ADD(sum) #sum
#define START(sum) "r7"

// Even outputs take taps (0, 1) and 2; odd ones take 0 and, crossed, (2, 1).
#define SEGMENT_STRIDE_1(load_taps, FROM) \
  load_taps                               \
  "ldr r11, [r0]\n"                       \
  "ldr r12, [r0, #4]\n"                   \
  "ldr lr, [r0, #8]\n"                    \
  "smlad r2, r11, r8, " FROM(r2) "\n"     \
  "smlatb r3, r11, r8, " FROM(r3) "\n"    \
  "ldr r11, [r0, #12]\n"                  \
  "smlad r4, r12, r8, " FROM(r4) "\n"     \
  "smlatb r5, r12, r8, " FROM(r5) "\n"    \
  "smlad r6, lr, r8, " FROM(r6) "\n"      \
  "smlatb r7, lr, r8, r7\n"               \
  "add r0, r0, r10, asr #16\n"            \
  "pkhbt r8, r10, r8\n"                   \
  "smlabb r2, r12, r8, r2\n"              \
  "smladx r3, r12, r8, r3\n"              \
  "smlabb r4, lr, r8, r4\n"               \
  "smladx r5, lr, r8, r5\n"               \
  "smlabb r6, r11, r8, r6\n"              \
  "smladx r7, r11, r8, r7\n"

// The same with five taps: (0, 1), (2, 3) and 4; and 0, (2, 1) and (4, 3). The link ends up in r12.
#define LONG_SEGMENT_STRIDE_1      \
  NEXT_TAPS                        \
  "ldr r11, [r0]\n"                \
  "ldr r12, [r0, #4]\n"            \
  "ldr lr, [r0, #8]\n"             \
  "smlad r2, r11, r8, r2\n"        \
  "smlatb r3, r11, r8, r3\n"       \
  "smlad r4, r12, r8, r4\n"        \
  "smlatb r5, r12, r8, r5\n"       \
  "smlad r6, lr, r8, r6\n"         \
  "smlatb r7, lr, r8, r7\n"        \
  "pkhbt r8, r10, r8\n"            \
  "smlad r2, r12, r10, r2\n"       \
  "smladx r3, r12, r8, r3\n"       \
  "smlad r4, lr, r10, r4\n"        \
  "smladx r5, lr, r8, r5\n"        \
  "ldr r11, [r0, #12]\n"           \
  "ldr r12, [r1], #4\n"            \
  "smlad r6, r11, r10, r6\n"       \
  "smladx r7, r11, r8, r7\n"       \
  "ldr r8, [r0, #16]\n"            \
  "add r0, r0, r12, asr #16\n"     \
  "pkhbt r10, r12, r10\n"          \
  "smlabb r2, lr, r10, r2\n"       \
  "smladx r3, lr, r10, r3\n"       \
  "smlabb r4, r11, r10, r4\n"      \
  "smladx r5, r11, r10, r5\n"      \
  "smlabb r6, r8, r10, r6\n"       \
  "smladx r7, r8, r10, r7\n"

// `rest` multiplies by the second pair of taps, and `link` is the register that holds the link.
#define SEGMENT_STRIDE_2(load_taps, FROM, rest, load_link, link) \
  load_taps                                                      \
  "ldr r11, [r0]\n"                                              \
  "ldr r12, [r0, #4]\n"                                          \
  "ldr lr, [r0, #8]\n"                                           \
  "smlad r2, r11, r8, " FROM(r2) "\n"                            \
  "smlad r3, r12, r8, " FROM(r3) "\n"                            \
  "smlad r4, lr, r8, " FROM(r4) "\n"                             \
  rest " r2, r12, r10, r2\n"                                     \
  rest " r3, lr, r10, r3\n"                                      \
  "ldr r11, [r0, #12]\n"                                         \
  "ldr r12, [r0, #16]\n"                                         \
  "ldr lr, [r0, #20]\n"                                          \
  "smlad r5, r11, r8, " FROM(r5) "\n"                            \
  "smlad r6, r12, r8, " FROM(r6) "\n"                            \
  "smlad r7, lr, r8, r7\n"                                       \
  rest " r4, r11, r10, r4\n"                                     \
  "ldr r11, [r0, #24]\n"                                         \
  load_link                                                      \
  "add r0, r0, " link ", asr #16\n"                              \
  rest " r5, r12, r10, r5\n"                                     \
  rest " r6, lr, r10, r6\n"                                      \
  rest " r7, r11, r10, r7\n"
#define SHORT_SEGMENT_STRIDE_2(load_taps, FROM) \
  SEGMENT_STRIDE_2(load_taps, FROM, "smlabb", "", "r10")

#define TAPS_AT(offset) "ldr r8, [r1, #" #offset "]\n" "ldr r10, [r1, #" #offset " + 4]\n"
#define NEXT_TAPS "ldr r8, [r1], #4\n" "ldr r10, [r1], #4\n"

#define THREE_SEGMENTS(SEGMENT, header_bytes)              \
  SEGMENT("ldr r7, [r1]\n" TAPS_AT(header_bytes), START)   \
  SEGMENT(TAPS_AT(header_bytes + 8), ADD)                  \
  SEGMENT(TAPS_AT(header_bytes + 16), ADD)

#define ALL_SEGMENTS                                                         \
  "ldr r8, " STRIDE "\n"                                                     \
  "ldr r7, [r1], #16\n"                                                      \
  "mov r2, r7\n" "mov r3, r7\n" "mov r4, r7\n" "mov r5, r7\n" "mov r6, r7\n" \
  "cmp r8, #1\n"                                                             \
  "beq 4f\n"                                                                 \
  "3:\n"                                                                     \
  SEGMENT_STRIDE_2(NEXT_TAPS, ADD, "smlad", "ldr r8, [r1], #4\n", "r8")      \
  "cmp r8, #0x10000\n"                                                       \
  "bge 3b\n"                                                                 \
  "adds r0, #12\n"                                                           \
  "b 5f\n"                                                                   \
  "4:\n"                                                                     \
  LONG_SEGMENT_STRIDE_1                                                      \
  "cmp r12, #0x10000\n"                                                      \
  "bge 4b\n"                                                                 \
  "5:\n"                                                                     \
  "ldr r1, " JOB_RECORD "\n"

// r8, r10 and r11 hold the scale and the zero point or shift, and r12 the place of the results.
#define STORE_INT8(sum, correction, place)       \
  "smmlar " #sum ", " #sum ", r8, " #sum "\n"    \
  correction                                     \
  "smmlsr " #sum ", " #sum ", r10, r11\n"        \
  "ssat " #sum ", #8, " #sum "\n"                \
  "strb " #sum ", " place "\n"
#define STORE_NUDGED_INT8(sum, place) STORE_INT8(sum, "", place)
#define STORE_EXACT_INT8(sum, place) \
  STORE_INT8(sum, "add " #sum ", " #sum ", " #sum ", asr #31\n", place)
#define STORE_PACKED(sum, place)              \
  "smmla " #sum ", " #sum ", r8, r10\n"       \
  "ssat " #sum ", #8, " #sum ", asr #11\n"    \
  "strb " #sum ", " place "\n"
#define STORE_INT16(sum, place)             \
  "smmla " #sum ", " #sum ", r8, r10\n"     \
  "asr " #sum ", " #sum ", r11\n"           \
  "ssat " #sum ", #16, " #sum "\n"          \
  "strh " #sum ", " place "\n"

#define STORE_BLOCK(STORE)   \
  STORE(r7, "[r12, #20]")    \
  STORE(r6, "[r12, #16]")    \
  STORE(r5, "[r12, #12]")    \
  STORE(r4, "[r12, #8]")     \
  STORE(r3, "[r12, #4]")     \
  STORE(r2, "[r12], #24")
#define BLOCK_OF_NUDGED_INT8 "ldr r11, " JOB_ZERO_POINT "\n" STORE_BLOCK(STORE_NUDGED_INT8)
#define BLOCK_OF_EXACT_INT8 "ldr r11, " JOB_ZERO_POINT "\n" STORE_BLOCK(STORE_EXACT_INT8)
#define BLOCK_OF_INT16 "ldr r11, [r1, #12]\n" STORE_BLOCK(STORE_INT16)
#define BLOCK_OF_EITHER             \
  "ldr r11, " VALUE_BYTES "\n"      \
  "cmp r11, #1\n"                   \
  "beq 6f\n"                        \
  BLOCK_OF_INT16                    \
  "b 7f\n"                          \
  "6:\n"                            \
  BLOCK_OF_EXACT_INT8               \
  "7:\n"

#define FILTER_LOOP(sums, stride, store_block, channel_end)         \
  __asm__(                                                          \
      "push {r1, r2, r4-r8, r10, r11, lr}\n"                        \
      "ldm r0, {r0-r8}\n"                                           \
      "push {r0-r8}\n"                                              \
      "sub sp, #12\n"                                               \
      "1:\n"                                                        \
      "ldr r3, " JOB_LINE_BYTES "\n"                                \
      "ldr r4, " JOB_TOTAL_BYTES "\n"                               \
      "str r2, " RESULT "\n"                                        \
      "add r3, r2\n"                                                \
      "add r4, r2\n"                                                \
      "str r3, " LINE_END "\n"                                      \
      "str r4, " LAST_END "\n"                                      \
      "2:\n"                                                        \
      sums                                                          \
      "ldr r12, " RESULT "\n"                                       \
      "ldr lr, " LINE_END "\n"                                      \
      "ldr r8, [r1, #4]\n"                                          \
      "ldr r10, [r1, #8]\n"                                         \
      store_block                                                   \
      "adds r0, #12 * " #stride "\n"                                \
      "str r12, " RESULT "\n"                                       \
      "cmp r12, lr\n"                                               \
      "bne 2b\n"                                                    \
      "ldr r2, " LAST_END "\n"                                      \
      "ldr r3, " JOB_LINE_BYTES "\n"                                \
      "ldr r4, " JOB_LINE_SKIP "\n"                                 \
      "add r3, r12\n"                                               \
      "add r0, r4\n"                                                \
      "str r3, " LINE_END "\n"                                      \
      "cmp r12, r2\n"                                               \
      "bne 2b\n"                                                    \
      channel_end                                                   \
      "add sp, #56\n"                                               \
      "pop {r4-r8, r10, r11, pc}\n")

#define NEXT_CHANNEL(value_bytes, record_bytes) \
  "ldr r0, " JOB_PLANE "\n"          \
  "ldr r2, " JOB_RESULTS "\n"        \
  "ldr r3, " JOB_CHANNELS "\n"       \
  "ldr r4, " JOB_PLANE_STEP "\n"     \
  "add r0, r4\n"                     \
  "adds r1, #" #record_bytes "\n"    \
  "adds r2, #" #value_bytes "\n"     \
  "subs r3, #1\n"                    \
  "str r0, " JOB_PLANE "\n"          \
  "str r2, " JOB_RESULTS "\n"        \
  "str r3, " JOB_CHANNELS "\n"       \
  "bne 1b\n"

#define DEFINE_FILTER(name, sums, stride, store_block, channel_end)                      \
  __attribute__((naked)) void name(const FilterJob&, uint32_t, uint32_t) {               \
    FILTER_LOOP(sums, stride, store_block, channel_end);                                 \
  }

DEFINE_FILTER(Filter3x3Int8,
              THREE_SEGMENTS(SEGMENT_STRIDE_1, 16), 1, BLOCK_OF_NUDGED_INT8, NEXT_CHANNEL(1, 40))
DEFINE_FILTER(Filter3x3Stride2Int8,
              THREE_SEGMENTS(SHORT_SEGMENT_STRIDE_2, 16), 2, BLOCK_OF_NUDGED_INT8,
              NEXT_CHANNEL(1, 40))
DEFINE_FILTER(Filter3x3Int16,
              THREE_SEGMENTS(SEGMENT_STRIDE_1, 16), 1, BLOCK_OF_INT16, NEXT_CHANNEL(2, 40))
DEFINE_FILTER(FilterPacked,
              THREE_SEGMENTS(SEGMENT_STRIDE_1, 12), 1, STORE_BLOCK(STORE_PACKED),
              NEXT_CHANNEL(1, 36))
DEFINE_FILTER(FilterPackedStride2,
              THREE_SEGMENTS(SHORT_SEGMENT_STRIDE_2, 12), 2, STORE_BLOCK(STORE_PACKED),
              NEXT_CHANNEL(1, 36))
// A stride of 2 takes its further step in ALL_SEGMENTS.
DEFINE_FILTER(FilterAny, ALL_SEGMENTS, 1, BLOCK_OF_EITHER, "")
// clang-format on

#else

namespace {

MIDGE_INLINE int8_t NudgedInt8(int32_t sum, const RecordHeader& header, int32_t zero_point) {
  const int32_t product = Smmlar(sum, header.factor, sum);
  return static_cast<int8_t>(Ssat8(Smmlsr(product, header.second, zero_point)));
}

MIDGE_INLINE int8_t ExactInt8(int32_t sum, const RecordHeader& header, int32_t zero_point) {
  return static_cast<int8_t>(Requantize(sum, FastScale{header.factor, header.second}, zero_point));
}

MIDGE_INLINE int8_t Packed(int32_t sum, const RecordHeader& header, int32_t /*zero_point*/) {
  return static_cast<int8_t>(Ssat8(Smmla(sum, header.factor, header.second) >> kPackedShift));
}

MIDGE_INLINE int16_t Int16(int32_t sum, const RecordHeader& header, int32_t /*zero_point*/) {
  return static_cast<int16_t>(Ssat16(Smmla(sum, header.factor, header.second) >> header.shift));
}

template <uint32_t kStride, uint32_t kSegmentBytes>
MIDGE_INLINE void SumBlock(const uint8_t* inputs, const uint8_t* segment,
                           int32_t (&sums)[kBlockOutputs]) {
  for (int32_t link = 1; link > 0; segment += kSegmentBytes, inputs += link) {
    const int32_t front = LoadWord(segment);
    const int32_t back = LoadWord(segment + 4);
    const int32_t last = LoadWord(segment + kSegmentBytes - 4);
    const int32_t rest = kSegmentBytes == kLongSegmentBytes ? back : back & 0xFFFF;
    for (uint32_t output = 0; output < kBlockOutputs; ++output) {
      const uint8_t* first = inputs + output * kStride * sizeof(int16_t);
      sums[output] = Smlad(LoadWord(first + 4), rest, Smlad(LoadWord(first), front, sums[output]));
      if (kSegmentBytes == kLongSegmentBytes && kStride == 1) {
        sums[output] = Smlabb(LoadWord(first + 8), last, sums[output]);
      }
    }
    link = Top(last);
  }
}

template <uint32_t kStride, uint32_t kSegmentBytes, auto kFinish,
          uint32_t kHeaderBytes = sizeof(RecordHeader)>
void Filter(const FilterJob& job) {
  for (uint32_t channel = 0; channel < job.channels; ++channel) {
    const uint8_t* record = job.record + channel * (kHeaderBytes + 3 * kShortSegmentBytes);
    const RecordHeader header = {LoadWord(record), LoadWord(record + 4), LoadWord(record + 8),
                                 LoadWord(record + 12)};
    uint32_t place = channel * job.plane_step;
    for (uint32_t done = 0; done < job.total_bytes;) {
      int32_t sums[kBlockOutputs];
      for (int32_t& sum : sums) sum = header.bias;
      SumBlock<kStride, kSegmentBytes>(job.plane + place, record + kHeaderBytes, sums);
      for (const int32_t sum : sums) {
        const auto value = kFinish(sum, header, job.zero_point);
        StoreUnaligned(job.results + done + channel * sizeof value, value);
        done += 4;
      }
      place += kBlockOutputs * kStride * uint32_t{sizeof(int16_t)};
      if (done % job.line_bytes == 0) place += Bits(job.line_skip);
    }
  }
}

}  // namespace

void Filter3x3Int8(const FilterJob& job, uint32_t /*stride*/, uint32_t /*value_bytes*/) {
  Filter<1, kShortSegmentBytes, NudgedInt8>(job);
}
void Filter3x3Stride2Int8(const FilterJob& job, uint32_t /*stride*/, uint32_t /*value_bytes*/) {
  Filter<2, kShortSegmentBytes, NudgedInt8>(job);
}
void Filter3x3Int16(const FilterJob& job, uint32_t /*stride*/, uint32_t /*value_bytes*/) {
  Filter<1, kShortSegmentBytes, Int16>(job);
}
void FilterPacked(const FilterJob& job, uint32_t /*stride*/, uint32_t /*value_bytes*/) {
  Filter<1, kShortSegmentBytes, Packed, kPackedHeaderBytes>(job);
}
void FilterPackedStride2(const FilterJob& job, uint32_t /*stride*/, uint32_t /*value_bytes*/) {
  Filter<2, kShortSegmentBytes, Packed, kPackedHeaderBytes>(job);
}

void FilterAny(const FilterJob& job, uint32_t stride, uint32_t value_bytes) {
  if (value_bytes == 1) {
    return stride == 1 ? Filter<1, kLongSegmentBytes, ExactInt8>(job)
                       : Filter<2, kLongSegmentBytes, ExactInt8>(job);
  }
  return stride == 1 ? Filter<1, kLongSegmentBytes, Int16>(job)
                     : Filter<2, kLongSegmentBytes, Int16>(job);
}

#endif

}  // namespace midge::dsp
