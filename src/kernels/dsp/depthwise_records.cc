#include "kernels/dsp/depthwise_records.h"

#include "kernels/dsp/depthwise.h"
#include "kernels/dsp/simd.h"
#include "kernels/portable/copy.h"
#include "kernels/portable/depthwise.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;
using Params = TiledDepthwiseParams;

MIDGE_INLINE uint8_t* RecordsOf(const Call& call) {
  const DepthwiseTiling& tiling = call.params<Params>().tiling;
  return call.operand<uint8_t>(kScratch) + tiling.planes * tiling.plane_bytes;
}

struct TapSteps {
  uint32_t along;
  uint32_t across;
};

MIDGE_INLINE TapSteps StepsInFilter(const Params& params) {
  const uint32_t column = params.shape.output_channels;
  const uint32_t row = column * Bits(params.shape.window.x.taps);
  return params.tiling.transposed != 0 ? TapSteps{row, column} : TapSteps{column, row};
}

MIDGE_INLINE void CopyThreeTaps(const int8_t* taps, uint32_t step, uint8_t* segment) {
  const int16_t first = taps[0];
  const int16_t second = taps[step];
  const int16_t third = taps[2 * step];
  StoreUnaligned(segment, first);
  StoreUnaligned(segment + 2, second);
  StoreUnaligned(segment + 4, third);
}

}  // namespace

void LinkRecords(const Call& call) {
  // Scratch keeps the links from one range to the next.
  if (call.begin != 0) return;
  const auto& params = call.params<Params>();
  const DepthwiseTiling& tiling = params.tiling;
  const WindowAxis& along = Along(params);
  const WindowAxis& across = Across(params);
  uint8_t* end = RecordsOf(call);
  portable::FillBytes(end, 0, Bits(tiling.results_offset - tiling.planes * tiling.plane_bytes));
  for (uint32_t record = 0; record < tiling.records; ++record) {
    end += sizeof(RecordHeader);
    int32_t previous = 0;
    for (int32_t line = 0; line < across.taps; ++line) {
      for (int32_t tap = 0; tap < along.taps; tap += tiling.segment_taps) {
        const int32_t place = 2 * (line * across.dilation * tiling.pitch + tap * along.dilation);
        if (place != 0) StoreUnaligned(end - 2, static_cast<int16_t>(place - previous));
        previous = place;
        end += tiling.segment_bytes;
      }
    }
    StoreUnaligned(end - 2, static_cast<int16_t>(-previous));
  }
}

void StageInt8Taps3x3(const Call& call, uint32_t channel, uint32_t count, uint8_t* records) {
  const TapSteps steps = StepsInFilter(call.params<Params>());
  const int8_t* taps = call.operand<const int8_t>(kFilter) + channel;
  const int8_t* end = taps + count;
  do {
    uint8_t* segments = records + sizeof(RecordHeader);
    CopyThreeTaps(taps, steps.along, segments);
    CopyThreeTaps(taps + steps.across, steps.along, segments + kShortSegmentBytes);
    CopyThreeTaps(taps + 2 * steps.across, steps.along, segments + 2 * kShortSegmentBytes);
    records += kRecord3x3Bytes;
  } while (++taps != end);
}

void StageAnyTaps(const Call& call, uint32_t channel, uint32_t count, uint8_t* records) {
  const auto& params = call.params<Params>();
  const TapSteps steps = StepsInFilter(params);
  const int32_t zero_point = params.levels.filter_zero_point;
  const int32_t flip = params.levels.filter_flip;
  const uint32_t spacing = 2 * Bits(Along(params).dilation);
  const uint8_t* filter = call.operand<const uint8_t>(kFilter) + channel;
  uint8_t* record = records;
  for (const uint8_t* end = filter + count; filter != end; ++filter) {
    record += sizeof(RecordHeader);
    for (uint32_t line = 0; line < Bits(Across(params).taps); ++line) {
      uint32_t index = line * steps.across;
      uint32_t left = Bits(Along(params).taps);
      do {
        uint32_t taps = Min<uint32_t>(left, params.tiling.segment_taps);
        left -= taps;
        uint32_t place = 0;
        do {
          StoreUnaligned(record + place, static_cast<int16_t>((filter[index] ^ flip) - zero_point));
          index += steps.along;
          place += spacing;
        } while (--taps != 0);
        record += params.tiling.segment_bytes;
      } while (left != 0);
    }
  }
}

const uint8_t* StageForBytes(const Call& call, uint32_t channel, uint32_t count, StageTaps taps) {
  const auto& params = call.params<Params>();
  const auto* bias = call.operand<const int32_t>(kBias);
  const auto* fractions = call.operand<const int32_t>(kScales);
  const auto* powers = reinterpret_cast<const uint8_t*>(fractions + params.shape.output_channels);
  const uint32_t nudge = 0U - params.levels.nudge;
  uint8_t* records = RecordsOf(call);
  taps(call, channel, count, records);
  uint8_t* record = records;
  const uint32_t end = channel + count;
  do {
    const int32_t fraction = fractions[channel];
    // A byte of 0 stands for a scale of 0.
    const uint32_t power = 1U << powers[channel] & ~1U;
    if (bias != nullptr) StoreWord(record, bias[channel]);
    StoreWord(record + 4, fraction);
    StoreWord(record + 8, Signed(nudge - power));
    record += kRecord3x3Bytes;
  } while (++channel != end);
  return records;
}

const uint8_t* FindPacked(const Call& call, uint32_t channel, uint32_t /*count*/,
                          StageTaps /*taps*/) {
  return call.operand<const uint8_t>(kFilter) + channel * kPackedRecordBytes;
}

// RequantizeWide is (value * multiplier + half) >> bits. With the multiplier scaled up by 2^up, the
// product's high word is that quotient times a power of two. The bias's bits from 32 - up on add a
// whole number to the high word, and the rest fit beside the sum.
bool MakeInt16Header(const Call& call, uint32_t channel, RecordHeader& header) {
  const int64_t bias = portable::WideBias(call.operand<const uint8_t>(kBias),
                                          call.params<Params>().levels.bias_bytes, channel);
  const Scale scale = call.operand<const Scale>(kScales)[channel];
  const int32_t multiplier = Min<int32_t>(((scale.multiplier >> 15) + 1) >> 1, INT16_MAX);
  const int32_t bits = multiplier != 0 ? 15 - scale.shift : 17;
  const int32_t up = Max<int32_t>(33 - bits, 2);
  const int32_t shift = bits + up - 32;
  const int64_t coarse = multiplier != 0 ? bias >> (32 - up) : 0;
  if (coarse < INT16_MIN || coarse > INT16_MAX) return false;
  header = {Signed(static_cast<uint32_t>(bias) << up >> up), multiplier << up,
            static_cast<int32_t>(coarse) * multiplier + (1 << (shift - 1)), shift};
  return true;
}

const uint8_t* StageForInt16(const Call& call, uint32_t channel, uint32_t count, StageTaps taps) {
  uint8_t* records = RecordsOf(call);
  for (uint32_t lane = 0; lane < count; ++lane) {
    MakeInt16Header(call, channel + lane,
                    *reinterpret_cast<RecordHeader*>(records + lane * kRecord3x3Bytes));
  }
  taps(call, channel, count, records);
  return records;
}

}  // namespace midge::dsp
