// DEPTHWISE_CONV_2D on int8 for cores without SIMD.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"
#include "kernels/scalar/taps.h"

namespace midge::scalar {

inline constexpr uint32_t kDepthwiseChannelsAtOnce = 32;

constexpr uint32_t DepthwiseScratchBytes(uint32_t taps) {
  return 4 * kDepthwiseChannelsAtOnce + taps * uint32_t{sizeof(Tap)};
}

// Params: ConvInt8Params, with a group for each input channel. The filter is a DepthwiseShape's.
// Operands: matrix_operand's, with a Factor for each output channel. The range is of output pixels,
// and it writes a pixel while it still reads that pixel's window.
Outcome DepthwiseInt8(Call& call);

}  // namespace midge::scalar
