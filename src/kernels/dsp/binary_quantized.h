// Quantised arithmetic with the Arm DSP extension. Params and operands are those of their
// portable twins.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/binary_quantized.h"

namespace midge::dsp {

// The output's scale is below one half, no input's has vanished, and int16 has no zero points.
// ADD also needs the larger scale first, so that its factor is exactly one half.
constexpr bool CanCombine(const portable::QuantizedBinaryParams& params) {
  const bool offset =
      (params.zero_points[0] | params.zero_points[1] | params.output_zero_point) != 0;
  return params.output_scale.shift < 0 && params.input_scales[0].multiplier != 0 &&
         params.input_scales[1].multiplier != 0 &&
         !(params.headroom == portable::kSumHeadroom16 && offset);
}

Outcome AddInt8(Call& call);
Outcome AddInt16(Call& call);
Outcome SubInt8(Call& call);
Outcome SubInt16(Call& call);
Outcome SquaredDifferenceInt8(Call& call);
Outcome MulInt8(Call& call);
Outcome MulInt16(Call& call);

}  // namespace midge::dsp
