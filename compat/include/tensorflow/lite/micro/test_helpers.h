// Makes tensors for a KernelRunner.
#pragma once

#include "tensorflow/lite/micro/micro_utils.h"
#include "tensorflow/lite/portable_type_to_tflitetype.h"

namespace tflite {
namespace testing {

// The first element is the count of the others.
inline TfLiteIntArray* IntArrayFromInts(const int* list) {
  return reinterpret_cast<TfLiteIntArray*>(const_cast<int*>(list));
}

template <typename T>
TfLiteTensor CreateTensor(const T* data, TfLiteIntArray* dims, bool is_variable = false) {
  TfLiteTensor tensor = {};
  tensor.data.data = const_cast<T*>(data);
  tensor.dims = dims;
  tensor.bytes = static_cast<size_t>(ElementCount(*dims)) * sizeof(T);
  tensor.type = typeToTfLiteType<T>();
  tensor.is_variable = is_variable;
  return tensor;
}

template <typename T>
TfLiteTensor CreateQuantizedTensor(const T* data, TfLiteIntArray* dims, float scale, int zero_point,
                                   bool is_variable = false) {
  TfLiteTensor tensor = CreateTensor(data, dims, is_variable);
  tensor.params = {scale, zero_point};
  return tensor;
}

template <typename T>
TfLiteTensor CreateQuantizedTensor(const float* reals, T* data, TfLiteIntArray* dims, float scale,
                                   int zero_point, bool is_variable = false) {
  Quantize(reals, data, ElementCount(*dims), scale, zero_point);
  return CreateQuantizedTensor(data, dims, scale, zero_point, is_variable);
}

}  // namespace testing
}  // namespace tflite
