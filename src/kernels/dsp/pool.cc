#include "kernels/dsp/pool.h"

#include "kernels/dsp/fast_scale.h"
#include "kernels/dsp/lane_sums.h"
#include "kernels/portable/pool.h"
#include "kernels/portable/window_patch.h"

namespace midge::dsp {
namespace {

using Params = PoolParams<int32_t>;

// One output pixel's inputs: `rows` runs of `columns` pixels.
struct Area {
  const int8_t* corner;
  uint32_t rows;
  uint32_t columns;
  uint32_t depth;
  uint32_t row_step;
};

// Each of these computes a pixel. Where its channels do not fill whole words, two words overlap.
using PoolPixel = void (*)(const Area& area, int8_t* output);

void AveragePixel(const Area& area, int8_t* output) {
  const auto count = Signed(area.rows * area.columns);
  for (uint32_t next = 0; next < area.depth; next += 4) {
    const uint32_t channel = Min(next, area.depth - 4);
    int32_t sums[4];
    sums[0] = sums[1] = sums[2] = sums[3] = 0;
    for (uint32_t row = 0; row < area.rows; ++row) {
      AddLanes(area.corner + row * area.row_step + channel, area.columns, area.depth, sums);
    }
    // The average of int8 values needs no clamp, unless their sum has wrapped.
    const auto average = [&](uint32_t lane) {
      return static_cast<int8_t>(Ssat8(portable::RoundedAverage(sums[lane], count)));
    };
    for (uint32_t lane = 0; lane < 4; ++lane) output[channel + lane] = average(lane);
  }
}

// The output gathers the largest so far, a tap at a time.
void MaxPixel(const Area& area, int8_t* output) {
  const uint32_t depth = area.depth;
  const int8_t* row = area.corner;
  const int8_t* largest = row;
  // The first tap is where the largest starts, unless it is the only one.
  uint32_t column = area.rows * area.columns > 1 ? 1 : 0;
  for (uint32_t rows = area.rows;; row += area.row_step, column = 0) {
    for (; column < area.columns; ++column, largest = output) {
      const int8_t* values = row + column * depth;
      int32_t channel = Signed(depth) - 4;

      const int32_t first = MaxBytes(LoadWord(largest), LoadWord(values));
      if (channel > 0) {
        do {
          StoreWord(output + channel,
                    MaxBytes(LoadWord(largest + channel), LoadWord(values + channel)));
        } while ((channel -= 4) > 0);
      }
      StoreWord(output, first);
    }
    if (--rows == 0) return;
  }
}

Outcome Pool(const Call& call, PoolPixel pool_pixel) {
  const auto& params = call.params<Params>();
  const uint32_t depth = params.channels;
  const auto width = Bits(params.window.x.input);
  int8_t* output = call.operand<int8_t>(1);
  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel) {
    const portable::WindowPatch patch = portable::PatchAt(params.window, pixel);
    // Whole rows are one run.
    const bool one_run = patch.columns == width;
    const Area area = {call.operand<const int8_t>(0) + patch.first_pixel * depth,
                       one_run ? 1 : patch.rows, one_run ? patch.rows * width : patch.columns,
                       depth, width * depth};
    pool_pixel(area, output + pixel * depth);
  }
  ClampBytes(output + call.begin * depth, (call.end - call.begin) * depth, params.min, params.max);
  return Outcome::kDone;
}

}  // namespace

Outcome AveragePoolInt8(Call& call) { return Pool(call, AveragePixel); }
Outcome MaxPoolInt8(Call& call) { return Pool(call, MaxPixel); }

}  // namespace midge::dsp
