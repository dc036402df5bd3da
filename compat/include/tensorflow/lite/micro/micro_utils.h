#pragma once

#include <math.h>

#include <limits>

#include "tensorflow/lite/c/common.h"

namespace tflite {

int ElementCount(const TfLiteIntArray& dims);
size_t EvalTensorBytes(const TfLiteEvalTensor* tensor);
TfLiteStatus TfLiteTypeSizeOf(TfLiteType type, size_t* bytes);
TfLiteStatus TfLiteEvalTensorByteLength(const TfLiteEvalTensor* tensor, size_t* bytes);

// Halves round away from zero, and the result saturates.
template <typename T>
T FloatToQuantizedType(float value, float scale, int zero_point) {
  const float level = roundf(value / scale) + static_cast<float>(zero_point);
  const T least = (std::numeric_limits<T>::min)();
  const T most = (std::numeric_limits<T>::max)();
  return level >= static_cast<float>(most)   ? most
         : level > static_cast<float>(least) ? static_cast<T>(level)
                                             : least;
}

template <typename T>
void Quantize(const float* input, T* output, int count, float scale, int zero_point) {
  for (int i = 0; i < count; ++i) output[i] = FloatToQuantizedType<T>(input[i], scale, zero_point);
}

template <typename T>
void Dequantize(const T* input, int count, float scale, int zero_point, float* output) {
  for (int i = 0; i < count; ++i) output[i] = static_cast<float>(input[i] - zero_point) * scale;
}

}  // namespace tflite
