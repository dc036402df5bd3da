// Depthwise convolution of int8, a pixel and four channels at a time. It suits the layers that
// tiles do not: long strides, wide dilation, and windows that cover their image.
#pragma once

#include "kernels/call.h"
#include "kernels/spatial_params.h"

namespace midge::dsp {

// As portable::DepthwiseInt8, but with a table of FastScale. The shape must HasFourLanes.
Outcome DepthwiseByPixelInt8(Call& call);

}  // namespace midge::dsp
