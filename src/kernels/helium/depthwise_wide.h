// Depthwise convolution of int16 and float32, from the model's own filter. Each input channel feeds
// one output channel. Operands, params and overlap are the portable kernels'.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::helium {

inline constexpr uint32_t kMinWideDepthwiseChannels = 8;

// Takes CompactScales for each channel, with multipliers of 15 bits, and a bias of int64 or none.
// Each sum must fit 32 bits.
Outcome DepthwiseInt16(Call& call);
// Subnormal values count as zero.
Outcome DepthwiseFloat32(Call& call);

}  // namespace midge::helium
