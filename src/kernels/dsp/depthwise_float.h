// Float depthwise convolution, four channels at a time, so that loads come in runs and the sums
// stay in registers. Params, operands and overlap are the portable kernel's.
#pragma once

#include "kernels/call.h"
#include "kernels/spatial_params.h"

namespace midge::dsp {

inline bool TakesFloatLayer(const DepthwiseShape& shape) {
  return shape.input_channels == shape.output_channels && shape.input_channels >= 4;
}

Outcome DepthwiseFloat32(Call& call);

}  // namespace midge::dsp
