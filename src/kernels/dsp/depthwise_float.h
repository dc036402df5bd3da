// Float depthwise convolution, four channels at a time, so that loads come in runs and the sums
// stay in registers. Params, operands and overlap are the portable kernel's.
#pragma once

#include "kernels/call.h"
#include "kernels/spatial_params.h"

namespace midge::dsp {

// The shape must HasFourLanes.
Outcome DepthwiseFloat32(Call& call);

}  // namespace midge::dsp
