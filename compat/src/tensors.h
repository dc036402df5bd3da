// Midge's tensors in TFLM's structs.
#pragma once

#include "kernels/call.h"
#include "midge/types.h"
#include "model/types.h"
#include "tensorflow/lite/c/common.h"

namespace midge::tflm {

// From the model file's numbering.
TfLiteType TfLiteTypeOf(uint8_t stored);

// A shape is its rank followed by its sizes, as a TfLiteIntArray is.
inline TfLiteIntArray* ArrayOf(Vector<int32_t> list) {
  return reinterpret_cast<TfLiteIntArray*>(const_cast<uint32_t*>(list.raw()));
}

inline Shape ShapeOf(const TfLiteIntArray* dims) {
  return Shape(reinterpret_cast<const uint32_t*>(dims));
}

// A TfLiteTensor, with room for one scale and zero point.
struct DescribedTensor {
  void Describe(const midge_tensor& source);

  TfLiteTensor tensor;
  TfLiteAffineQuantization affine;
  struct {
    int size;
    float value;
  } scale;
  struct {
    int size;
    int value;
  } zero_point;
};

// Kept in the plan for each variable tensor, or for every tensor if all are preserved.
struct TensorRecord {
  TfLiteEvalTensor eval;
  Ref ref;
  uint32_t bytes;
  int32_t index;
  uint32_t subgraph;
};

}  // namespace midge::tflm
