// Depthwise convolution. Each kernel writes a pixel while it still reads that pixel's window.
#pragma once

#include "kernels/call.h"
#include "kernels/spatial_params.h"

namespace midge::portable {

// These take DepthwiseIntegerParams, and a Scale for each channel.
Outcome DepthwiseInt8(Call& call);
Outcome DepthwiseUint8(Call& call);
Outcome DepthwiseInt16(Call& call);

Outcome DepthwiseFloat32(Call& call);
// Float activations and int8 weights.
Outcome DepthwiseHybrid(Call& call);

// Where one output pixel's window lies, in elements from channel 0. Its sums wrap.
struct DepthwisePixel {
  struct Walk {
    uint32_t first;
    uint32_t step;
    uint32_t row_skip;  // From a step past one row's last tap to the next row's first.
  };

  DepthwisePixel(const DepthwiseShape& shape, uint32_t index);

  uint32_t rows;  // Of taps inside the image; 0 if there are none.
  uint32_t columns;
  Walk input;
  Walk filter;
  uint32_t output;
};

// One channel's bias beside int16; 0 if `bias` is null.
inline int64_t WideBias(const void* bias, uint32_t bias_bytes, uint32_t channel) {
  if (bias == nullptr) return 0;
  return bias_bytes == sizeof(int64_t) ? static_cast<const int64_t*>(bias)[channel]
                                       : static_cast<const int32_t*>(bias)[channel];
}

}  // namespace midge::portable
