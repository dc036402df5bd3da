// Integer depthwise convolution for the DSP extension.
//
// SMLAD adds two products of one channel, but NHWC keeps different channels side by side. So these
// kernels cut the output into tiles, and take a word's worth of channels at a time: they widen the
// tile's inputs into a padded plane for each channel, slide that channel's filter over it, and
// spread the results over the output. Padding, zero points and odd sizes cost the inner loop
// nothing.
//
// The operands are matrix_operand's. The output may overlap the input by WindowLead, if there is
// one input channel or as many as in the output.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/dsp/depthwise_filter.h"
#include "kernels/fixed_point.h"
#include "kernels/spatial_params.h"

namespace midge::dsp {

// A tile is whole rows of the output, or part of one. Scratch holds planes, records and results.
struct DepthwiseTiling {
  uint8_t rows;
  uint8_t columns;
  // The lines of a plane run down the image's columns. The stride along a line is 1 or 2.
  uint8_t transposed;
  uint8_t value_bytes;
  uint8_t planes;        // A word's worth, or 1 to take the input a channel at a time.
  uint8_t records;       // A word's worth for the 3x3 kernels; else 1.
  uint8_t segment_taps;  // How many of a line's taps share a segment; dilation spreads them.
  uint8_t segment_bytes;
  uint16_t pitch;  // Of a plane, in halfwords: even, and no less than the window's span.
  uint16_t plane_bytes;
  uint16_t results_offset;
  uint16_t scratch_bytes;
};

// It starts as the portable kernels' params do.
struct TiledDepthwiseParams {
  DepthwiseShape shape;
  DepthwiseLevels levels;
  DepthwiseTiling tiling;
};

// A unit of the range is one part of a tile's channels, since smaller tiles would cost more. A part
// is a word of them, or those that come from one input channel.
MIDGE_INLINE uint32_t PartChannels(const TiledDepthwiseParams& params) {
  // There are several planes only where each input channel gives one output channel.
  return params.tiling.planes * params.shape.output_channels / params.shape.input_channels;
}

MIDGE_INLINE uint32_t PartsOfTile(const TiledDepthwiseParams& params) {
  return (params.shape.input_channels - 1) / params.tiling.planes + 1;
}

constexpr uint32_t TilesAlong(const WindowAxis& axis, uint32_t side) {
  return static_cast<uint32_t>(axis.output - 1) / side + 1;
}

// The axis that a plane's lines run along, and the other.
MIDGE_INLINE const WindowAxis& Along(const TiledDepthwiseParams& params) {
  return params.tiling.transposed != 0 ? params.shape.window.y : params.shape.window.x;
}

MIDGE_INLINE const WindowAxis& Across(const TiledDepthwiseParams& params) {
  return params.tiling.transposed != 0 ? params.shape.window.x : params.shape.window.y;
}

// These read a table of FastScale in five bytes a channel: every fraction, and then a byte for
// every power.
inline constexpr uint32_t kCompactScaleBytes = 5;
constexpr uint8_t CompactPower(Scale scale) {
  return static_cast<uint8_t>(scale.multiplier != 0 ? 32 + scale.shift : 0);
}
Outcome Depthwise3x3Int8(Call& call);
Outcome DepthwiseInt8(Call& call);

// The same tables serve uint8. Its DepthwiseLevels hold the output's zero point and range less 128.
Outcome Depthwise3x3Uint8(Call& call);
Outcome DepthwiseUint8(Call& call);

// For compiled models. In place of the filter it reads a packed record for each channel, and its
// scratch holds none. It has no bias and no scales.
Outcome PackedDepthwise3x3Int8(Call& call);

// These read a table of Scale, and keep to the two limits below. The 3x3 kernel takes a stride of 1
// along a line. A layer with a bias too large for their 32-bit arithmetic is passed on to
// the portable kernel, so they need its lead.
Outcome Depthwise3x3Int16(Call& call);
Outcome DepthwiseInt16(Call& call);

// Keeps a sum of products below 2^30.
inline constexpr uint32_t kMaxInt16Taps = 255;

// Leaves the second instruction a bit to shift out.
inline constexpr int32_t kMaxInt16Shift = -2;

// The inputs that `outputs` neighbouring positions of the window cover.
constexpr int32_t SpanOf(const WindowAxis& axis, int32_t outputs) {
  return (outputs - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
}

constexpr uint32_t BlocksFor(uint32_t outputs) {
  return (outputs + kBlockOutputs - 1) / kBlockOutputs;
}

// With strides of 1 a plane can be filtered as one long line, wasting only the outputs between its
// lines. This gives the blocks of the cheaper way.
inline uint32_t TileBlocks(const Window& window, uint32_t pitch, uint32_t width, uint32_t lines) {
  const uint32_t by_line = lines * BlocksFor(width);
  if (window.x.stride != 1 || window.y.stride != 1) return by_line;
  return Min(by_line, BlocksFor((lines - 1) * pitch + width));
}

}  // namespace midge::dsp
