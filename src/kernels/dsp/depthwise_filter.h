// The inner loops of depthwise convolution. Each slides one channel's filter over a plane of
// halfwords, six neighbouring outputs at a time, and requantises them.
#pragma once

#include <stdint.h>

namespace midge::dsp {

inline constexpr uint32_t kBlockOutputs = 6;

// A channel's record is this header, then its filter in segments of neighbouring taps.
//
// A short segment is four halfwords: three taps and a link. A long one is six: five taps
// and a link; at a stride of 2 the fifth is not read. The link is the distance in bytes to the next
// segment's inputs. Only the last is not positive: it leads back to the first segment's.
struct RecordHeader {
  int32_t bias;
  // int8: a FastScale. int16: output = (SMMLA(sum, factor, second) >> shift).
  int32_t factor;
  int32_t second;
  int32_t shift;
};

inline constexpr uint32_t kShortSegmentBytes = 8;
inline constexpr uint32_t kLongSegmentBytes = 12;
inline constexpr uint32_t kRecord3x3Bytes = sizeof(RecordHeader) + 3 * kShortSegmentBytes;

// A record made ahead of time has no `shift`, and requantises in two instructions: its taps and
// bias are scaled up until output = SMMLA(sum, factor, second) >> kPackedShift for every channel.
inline constexpr uint32_t kPackedHeaderBytes = 12;
inline constexpr uint32_t kPackedRecordBytes = kPackedHeaderBytes + 3 * kShortSegmentBytes;
inline constexpr int32_t kPackedShift = 11;

// Results lie a word apart, with the channels side by side in it. The last block of a line may
// read up to 30 bytes past the plane (22 for 3x3); no result that is kept depends on them.
struct FilterJob {
  const uint8_t* plane;
  const uint8_t* record;
  uint8_t* results;
  uint32_t channels;  // More than 1 only for the 3x3 loops.
  int32_t zero_point;
  uint32_t line_bytes;   // Of results, in whole blocks.
  uint32_t total_bytes;  // Of results, in whole lines.
  int32_t line_skip;     // In the plane, from past a line's last block to the next line's first.
  uint32_t plane_step;   // From one channel to the next.
};

// Only FilterAny reads the last two arguments: the stride, and 1 for int8 or 2 for int16.
using FilterLoop = void (*)(const FilterJob& job, uint32_t stride, uint32_t value_bytes);

// Three short segments. The int8 loops skip Requantize's correction of negative halves, so either
// those must clamp anyway or the scale must have been nudged (see NudgeIsExact).
void Filter3x3Int8(const FilterJob& job, uint32_t stride, uint32_t value_bytes);
void Filter3x3Stride2Int8(const FilterJob& job, uint32_t stride, uint32_t value_bytes);
void Filter3x3Int16(const FilterJob& job, uint32_t stride, uint32_t value_bytes);
void FilterPacked(const FilterJob& job, uint32_t stride, uint32_t value_bytes);
void FilterPackedStride2(const FilterJob& job, uint32_t stride, uint32_t value_bytes);

// Any number of long segments.
void FilterAny(const FilterJob& job, uint32_t stride, uint32_t value_bytes);

// Taking 1 from FastScale::power moves a result away from zero by product / 2^32. That breaks ties
// the right way, and for these shifts is too little to move any other result that fits int8.
constexpr bool NudgeIsExact(int32_t multiplier, int32_t shift) {
  return multiplier == 0 || (shift <= -2 && shift >= -12);
}

}  // namespace midge::dsp
