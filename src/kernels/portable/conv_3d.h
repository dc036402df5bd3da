// Convolution over volumes, and its transpose.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/window.h"

namespace midge::portable {

// The filter is [depth, height, width, input_channels, output_channels]. If `transposed`, its last
// two axes swap, and tap t of input index i adds to output index i * stride - padding + t *
// dilation.
struct Conv3DParams {
  WindowAxis axes[3];  // Width first.
  uint32_t input_channels;
  uint32_t output_channels;
  uint32_t transposed;
  float min;
  float max;
};

// Operands: input, output, filter, and a bias that may be absent. The range counts output voxels.
Outcome Conv3DFloat32(Call& call);

}  // namespace midge::portable
