// Helpers for registering an operator, and for its invoke.
#pragma once

#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/micro/micro_context.h"

namespace tflite {
namespace micro {

// The order is not that of the struct.
inline TFLMRegistration RegisterOp(void* (*init)(TfLiteContext*, const char*, size_t),
                                   TfLiteStatus (*prepare)(TfLiteContext*, TfLiteNode*),
                                   TfLiteStatus (*invoke)(TfLiteContext*, TfLiteNode*),
                                   void (*free)(TfLiteContext*, void*) = nullptr,
                                   void (*reset)(TfLiteContext*, void*) = nullptr) {
  return {init, free, prepare, invoke, reset, 0, nullptr, 0, nullptr};
}

// Null for an optional input that is left out, or lies past the last.
inline TfLiteEvalTensor* GetMutableEvalInput(const TfLiteContext* context, const TfLiteNode* node,
                                             int index) {
  if (index < 0 || index >= node->inputs->size || node->inputs->data[index] < 0) return nullptr;
  return context->GetEvalTensor(context, node->inputs->data[index]);
}

inline const TfLiteEvalTensor* GetEvalInput(const TfLiteContext* context, const TfLiteNode* node,
                                            int index) {
  return GetMutableEvalInput(context, node, index);
}

inline TfLiteEvalTensor* GetEvalOutput(const TfLiteContext* context, const TfLiteNode* node,
                                       int index) {
  if (index < 0 || index >= node->outputs->size) return nullptr;
  return context->GetEvalTensor(context, node->outputs->data[index]);
}

template <typename T>
T* GetOptionalTensorData(TfLiteEvalTensor* tensor) {
  return tensor != nullptr ? static_cast<T*>(tensor->data.data) : nullptr;
}

template <typename T>
const T* GetOptionalTensorData(const TfLiteEvalTensor* tensor) {
  return tensor != nullptr ? static_cast<const T*>(tensor->data.data) : nullptr;
}

template <typename T>
T* GetTensorData(TfLiteEvalTensor* tensor) {
  return GetOptionalTensorData<T>(tensor);
}

template <typename T>
const T* GetTensorData(const TfLiteEvalTensor* tensor) {
  return GetOptionalTensorData<T>(tensor);
}

inline RuntimeShape GetTensorShape(const TfLiteEvalTensor* tensor) {
  return tensor != nullptr ? RuntimeShape(tensor->dims->size, tensor->dims->data) : RuntimeShape();
}

inline bool HaveSameShapes(const TfLiteEvalTensor* a, const TfLiteEvalTensor* b) {
  return TfLiteIntArrayEqual(a->dims, b->dims) != 0;
}

// In prepare: moves an output's shape out of the model, so that the operator may change it. There
// is room for 6 axes.
TfLiteStatus CreateWritableTensorDimsWithCopy(TfLiteContext* context, TfLiteTensor* tensor,
                                              TfLiteEvalTensor* eval_tensor);

}  // namespace micro
}  // namespace tflite
