// How an operator is registered.
#pragma once

#include "tensorflow/lite/c/common.h"

struct midge_op;

// Before C++14 a struct with defaults cannot be filled from a list in braces.
#if __cplusplus >= 201402L
#define MIDGE_TFLM_ZERO = {}
#else
#define MIDGE_TFLM_ZERO
#endif

// Only `invoke` is required.
struct TFLMRegistration {
  void* (*init)(TfLiteContext* context, const char* options, size_t length)MIDGE_TFLM_ZERO;
  void (*free)(TfLiteContext* context, void* user_data) MIDGE_TFLM_ZERO;
  TfLiteStatus (*prepare)(TfLiteContext* context, TfLiteNode* node) MIDGE_TFLM_ZERO;
  TfLiteStatus (*invoke)(TfLiteContext* context, TfLiteNode* node) MIDGE_TFLM_ZERO;
  void (*reset)(TfLiteContext* context, void* user_data) MIDGE_TFLM_ZERO;
  int32_t builtin_code MIDGE_TFLM_ZERO;
  const char* custom_name MIDGE_TFLM_ZERO;
  int version MIDGE_TFLM_ZERO;            // Ignored; older code sets it.
  const midge_op* midge MIDGE_TFLM_ZERO;  // Midge's own operator, if `invoke` is InvokeNative.
};

using TfLiteRegistration = TFLMRegistration;
using TfLiteRegistration_V1 = TFLMRegistration;

namespace midge {
namespace tflm {

// Marks the registration of one of Midge's own operators. Those have no functions of TFLM's kind,
// so this one only fails.
TfLiteStatus InvokeNative(TfLiteContext* context, TfLiteNode* node);

// A type of its own, so that a firmware with only these links nothing for custom operators.
struct NativeRegistration : TFLMRegistration {
  explicit constexpr NativeRegistration(const midge_op* op)
      : TFLMRegistration{nullptr, nullptr, nullptr, InvokeNative, nullptr, 0, nullptr, 0, op} {}
};

}  // namespace tflm
}  // namespace midge
