// Turns real scales and fused activations into a kernel's integers, with the same bits on every
// core: only IEEE multiplication and division are used, and no libm.
#pragma once

#include <stdint.h>

#include "kernels/fixed_point.h"
#include "ops/node.h"

namespace midge {

// The nearest Scale, as TFLM's QuantizeMultiplier gives it. The shift saturates at 31.
Scale ScaleOf(double real);

// ScaleOf(double(a) * b / divisor), with no arithmetic on doubles. None is negative, and the
// divisor is above 0.
Scale ScaleOfRatio(float a, float b, float divisor);
// The same, but slower. The divisor is not subnormal.
Scale ScaleOfWideRatio(float a, float b, double divisor);

// Halves round away from zero. The result saturates, and is 0 for a NaN.
int32_t RoundToInt32(float real);

template <typename T>
struct Range {
  T min;
  T max;
};

// The values of an integer type of up to 16 bits; for any other type, those of int32.
Range<int32_t> RangeOf(Type type);

// The clamp of a valid fused activation, by its number in the format.
Range<int32_t> QuantizedClamp(int8_t activation, const Tensor& output);

// The clamp that the fused activation in options field `field` puts on the output. An integer
// output of up to 16 bits must be quantised; a wider one is taken as plain integers.
bool ActivationRange(Node& node, uint32_t field, const Tensor& output, Range<int32_t>& range);
bool ActivationRange(Node& node, uint32_t field, Range<float>& range);

}  // namespace midge
