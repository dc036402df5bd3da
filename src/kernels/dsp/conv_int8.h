// Convolution on int8 with any window, over a filter as the model stores it.
#pragma once

#include "kernels/call.h"
#include "kernels/dsp/product.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

// Takes ConvInt8Params, matrix_operand's operands with a table of FastScale, and a range of output
// pixels. Unless there are groups, it reads a pixel's window before it writes that pixel.
Outcome ConvInt8(Call& call);

// `depth` is the number of weights of one output channel.
constexpr uint32_t ConvScratchBytes(uint32_t depth) {
  return ColumnBytes(depth) + 3 * ((depth + 3) & ~3U);
}

}  // namespace midge::dsp
