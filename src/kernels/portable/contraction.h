// Convolutions, transposed convolutions, dense layers and matrix products are one computation: each
// channel of each output pixel is a sum of products of some of the input with a row of the filter.
// They differ only in which input meets which weights, and this file says which.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/window.h"

namespace midge {

// Each names what the geometry operand holds.
enum class Pairing : uint8_t {
  kRows,     // Nothing: a pixel is one row of the input.
  kBatches,  // MatrixBatches: as kRows, with a filter for each matrix.
  kWindow,   // Window.
  // Window, whose tap t of *input* index i adds to *output* index i * stride - padding + t.
  kTransposedWindow,
};

// The batch axes of a matrix product, innermost first. An operand that is broadcast has step 0.
struct MatrixBatches {
  struct Axis {
    uint32_t size;
    uint32_t input_step;  // In matrices.
    uint32_t filter_step;
  };
  uint32_t rows;
  Axis axes[4];
};

enum class Sums : uint8_t {
  kNarrow,  // They wrap at 32 bits, and are rounded twice.
  kWide,    // They have 64 bits, and are rounded once.
  // As kWide, where prepare has shown that none needs more than 32 bits, even with its bias.
  kWideButSmall,
};

union OutputLimit {
  int32_t integer;
  float real;
};

// The range counts pixels, or channels if there is only one pixel.
struct ContractionParams {
  uint32_t pixels;
  uint32_t channels;
  uint32_t groups;
  uint32_t depth;       // The input channels of one group.
  uint32_t filter_row;  // The weights of one output channel: `depth` for each tap.
  OutputLimit min;
  OutputLimit max;
  int16_t input_zero_point;
  int16_t filter_zero_point;
  int16_t output_zero_point;
  Pairing pairing;
  uint8_t scale_step;    // 1 for a scale to each channel; 0 for one to all.
  uint8_t output_bytes;  // Of an element.
  uint8_t bias_bytes;    // Of an element; 0 if there is no bias.
  Sums sums;
  uint8_t tile;  // The most pixels that the kernel writes before it has read all of theirs.
};

namespace contraction_operand {
enum : uint32_t {
  kInput,
  kOutput,
  kFilter,
  kBias,
  kGeometry,
  // Of Scale, or FastScale for the DSP kernels; the filter's own floats where the output is float.
  kScales,
  kScratch,
  kInputScales,  // As QuantizeBlocks leaves them.
};
}

// One call's share of a layer. Steps count elements, and wrap where they are negative.
struct Contraction {
  explicit Contraction(const Call& kernel_call);

  const Call& call;
  const ContractionParams& params;
  const void* input;
  void* output;
  const void* filter;
  const void* bias;
  const void* geometry;
  const void* scales;
  uint32_t first_pixel = 0;
  uint32_t end_pixel = 1;
  uint32_t first_channel = 0;
  uint32_t end_channel;
  uint32_t group_channels;
  uint32_t strip_step = 1;    // Between the output pixels of a strip.
  uint32_t input_pixel_step;  // Between their footprints.
  uint32_t input_row_step = 0;
  uint32_t input_column_step = 0;
  uint32_t filter_row_step = 0;
  uint32_t filter_column_step = 0;
};

// What a pixel's first channel reads: rows * columns runs, each contiguous in input and filter.
struct Footprint {
  uint32_t input;  // Where the first run starts.
  uint32_t filter;
  uint32_t rows;  // 0 if it reads nothing.
  uint32_t columns;
  uint32_t run;
  uint32_t strip;  // How many pixels, this one first, have footprints that differ only in `input`.
  uint32_t block;  // The input's image, or its row if it has no images.
};

void FindFootprint(const Contraction& job, uint32_t pixel, Footprint& footprint);

// Calls visit(input offset, filter offset) for each run, in the order of the input.
template <typename Visit>
MIDGE_INLINE void ForEachRun(const Contraction& job, const Footprint& footprint, Visit visit) {
  uint32_t rows = footprint.rows;
  if (rows == 0) return;
  uint32_t columns = footprint.columns;
  for (uint32_t input = footprint.input, filter = footprint.filter;;) {
    visit(input, filter);
    if (--columns != 0) {
      input += job.input_column_step;
      filter += job.filter_column_step;
      continue;
    }
    if (--rows == 0) return;
    columns = footprint.columns;
    input += job.input_row_step - (columns - 1) * job.input_column_step;
    filter += job.filter_row_step - (columns - 1) * job.filter_column_step;
  }
}

// Offers visit(pixel, count) that many pixels, `strip_step` apart, and goes on after as many as it
// returns, until it has taken all of the job's.
template <typename Visit>
MIDGE_INLINE void ForEachStrip(const Contraction& job, Visit visit) {
  const uint32_t step = job.strip_step;
  for (uint32_t start = job.first_pixel, end = 0; start < job.end_pixel; start = end) {
    end = job.end_pixel;
    if (step != 1) {
      const auto width = static_cast<uint32_t>(static_cast<const Window*>(job.geometry)->x.output);
      if (end - start > width - start % width) end = start + width - start % width;
    }
    for (uint32_t first = start; first < end && first < start + step; ++first) {
      for (uint32_t pixel = first; pixel < end;) {
        pixel += step * visit(pixel, (end - pixel - 1) / step + 1);
      }
    }
  }
}

}  // namespace midge
