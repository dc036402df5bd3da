// Convolution on int8 with any window, over a filter as the model stores it.
#pragma once

#include "kernels/call.h"
#include "kernels/dsp/product.h"
#include "kernels/dsp/threes.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

// The channels that the range divides into parts. Groups are not divided.
constexpr uint32_t PartedChannels(const ConvShape& shape) {
  return shape.groups == 1 ? shape.output_channels : 1;
}

// Both take ConvInt8Params and a range ByThrees, and matrix_operand's operands with a table of
// FastScale. Unless there are groups, they read a pixel's window before they write that pixel.
// `depth` below is the number of weights of one output channel.

// Three pixels at a time, for at least 2 output channels in each group.
Outcome ConvInt8(Call& call);

// Columns, three gathered windows, and a filter of less than a word's depth padded to one.
constexpr uint32_t ConvScratchBytes(uint32_t depth, uint32_t units) {
  return ColumnBytes(depth) + 3 * ((depth + 3) & ~3U) + (depth < 4 ? 4 * units : 0);
}

// With no triples: slower, but its scratch is only `depth` bytes.
Outcome ConvInt8ByPixel(Call& call);

}  // namespace midge::dsp
