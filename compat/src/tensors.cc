#include "tensors.h"

#include <string.h>

namespace midge::tflm {

TfLiteType TfLiteTypeOf(uint8_t stored) {
  // The two numberings differ only in where float16 stands.
  if (stored > static_cast<uint8_t>(Type::kInt4) + 1) return kTfLiteNoType;
  if (stored == MIDGE_FLOAT16) return kTfLiteFloat16;
  return static_cast<TfLiteType>(stored == MIDGE_FLOAT32 || stored > MIDGE_INT8 ? stored + 1
                                                                                : stored);
}

void DescribedTensor::Describe(const midge_tensor& source) {
  scale = {1, source.scale};
  zero_point = {1, static_cast<int>(source.zero_point)};
  affine = {reinterpret_cast<TfLiteFloatArray*>(&scale),
            reinterpret_cast<TfLiteIntArray*>(&zero_point), 0};
  // By its bits, so that a core with no FPU needs no library call.
  uint32_t scale_bits = 0;
  memcpy(&scale_bits, &source.scale, sizeof scale_bits);
  tensor.quantization = scale_bits != 0 ? TfLiteQuantization{kTfLiteAffineQuantization, &affine}
                                        : TfLiteQuantization{kTfLiteNoQuantization, nullptr};
  tensor.params = {source.scale, source.zero_point};
  tensor.data.data = source.data;
  tensor.dims = reinterpret_cast<TfLiteIntArray*>(const_cast<int32_t*>(source.dims - 1));
  tensor.bytes = source.bytes;
  tensor.type = TfLiteTypeOf(static_cast<uint8_t>(source.type));
  tensor.allocation_type = kTfLiteArenaRw;
  tensor.is_variable = false;
  tensor.name = nullptr;
}

}  // namespace midge::tflm

size_t TfLiteIntArrayGetSizeInBytes(int size) {
  return sizeof(int) * (static_cast<size_t>(size) + 1);
}

int TfLiteIntArrayEqualsArray(const TfLiteIntArray* a, int size, const int values[]) {
  if (a == nullptr) return size == 0;
  return a->size == size &&
         (size == 0 || memcmp(a->data, values, static_cast<size_t>(size) * sizeof(int)) == 0);
}

int TfLiteIntArrayEqual(const TfLiteIntArray* a, const TfLiteIntArray* b) {
  return a == b || (a != nullptr && b != nullptr && TfLiteIntArrayEqualsArray(a, b->size, b->data));
}
