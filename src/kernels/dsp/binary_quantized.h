// Quantised ADD and MUL with the Arm DSP extension. Params and operands are those of their
// portable twins.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/binary_quantized.h"

namespace midge::dsp {

// The output's scale is below one half, and int16 has no zero points.
constexpr bool CanMultiply(const portable::QuantizedBinaryParams& params) {
  const bool offset =
      (params.zero_points[0] | params.zero_points[1] | params.output_zero_point) != 0;
  return params.output_scale.shift < 0 && !(params.headroom == portable::kSumHeadroom16 && offset);
}

// Also, the first input has the larger scale, so that its factor is exactly one half.
constexpr bool CanAdd(const portable::QuantizedBinaryParams& params) {
  return CanMultiply(params) && params.second_sign == 1 && params.input_scales[0].shift == 0 &&
         params.input_scales[0].multiplier != 0 && params.input_scales[1].multiplier != 0;
}

Outcome AddInt8(Call& call);
Outcome AddInt16(Call& call);
Outcome MulInt8(Call& call);
Outcome MulInt16(Call& call);

}  // namespace midge::dsp
