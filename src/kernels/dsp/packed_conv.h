// Convolution on int8 over a filter that was packed ahead of time, as packed_product.h describes.
// Operands: input, output, packed filter, scratch. Both kernels take a range of output pixels, and
// read a pixel's inputs before they write it.
#pragma once

#include "kernels/call.h"
#include "kernels/dsp/packed_product.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

struct PackedConvParams {
  ConvInt8Params conv;  // With one group.
  Rounding rounding;
  uint8_t unused[3];
};

// Scratch holds the columns and, if any window meets padding or is dilated across, two patches.
Outcome PackedConvInt8(Call& call);

struct PackedPointwiseParams {
  DenseShape shape;
  Int8Levels levels;
  Rounding rounding;
  uint8_t unused[3];
};

// Also a dense layer of several rows. Scratch holds the columns.
Outcome PackedPointwiseInt8(Call& call);

}  // namespace midge::dsp
