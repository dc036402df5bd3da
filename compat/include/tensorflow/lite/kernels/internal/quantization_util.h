// Fixed-point scales, with TFLM's rounding.
#pragma once

#include <stdint.h>

#include "tensorflow/lite/kernels/internal/runtime_shape.h"

namespace tflite {

// real = multiplier * 2^(shift - 31)
void QuantizeMultiplier(double real, int32_t* multiplier, int* shift);

inline void QuantizeMultiplierSmallerThanOneExp(double real, int32_t* multiplier, int* shift) {
  QuantizeMultiplier(real, multiplier, shift);
}

int32_t MultiplyByQuantizedMultiplier(int32_t value, int32_t multiplier, int shift);
int32_t MultiplyByQuantizedMultiplier(int64_t value, int32_t multiplier, int shift);

template <typename T>
T ActivationFunctionWithMinMax(T value, T least, T most) {
  return value < least ? least : most < value ? most : value;
}

}  // namespace tflite
