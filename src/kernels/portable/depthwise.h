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

// Where the taps of one output pixel lie that are inside the image, for channel 0.
struct DepthwisePixel {
  // Addresses are numbers here, because a walk ends past its buffer.
  struct Walk {
    uintptr_t first;
    uintptr_t step;
    uintptr_t row_step;
  };

  DepthwisePixel(const Call& call, uint32_t index, uint32_t value_bytes, uint32_t weight_bytes);

  uint32_t rows;  // 0 if there are no such taps.
  uint32_t columns;
  Walk input;
  Walk filter;
  uint8_t* output;
};

// One channel's bias beside int16; 0 if `bias` is null.
inline int64_t WideBias(const void* bias, uint32_t bias_bytes, uint32_t channel) {
  if (bias == nullptr) return 0;
  return bias_bytes == sizeof(int64_t) ? static_cast<const int64_t*>(bias)[channel]
                                       : static_cast<const int32_t*>(bias)[channel];
}

}  // namespace midge::portable
