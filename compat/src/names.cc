// The names of operators and types.
#include "runtime/missing.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensors.h"

namespace {

// In the order of TensorType.
constexpr const char* kTypeNames[] = {"FLOAT32", "FLOAT16",    "INT32",  "UINT8",     "INT64",
                                      "STRING",  "BOOL",       "INT16",  "COMPLEX64", "INT8",
                                      "FLOAT64", "COMPLEX128", "UINT64", "RESOURCE",  "VARIANT",
                                      "UINT32",  "UINT16",     "INT4",   "BFLOAT16"};

}  // namespace

const char* tflite::EnumNameBuiltinOperator(BuiltinOperator code) {
  const char* name = midge::BuiltinName(code);
  return name != nullptr ? name : "";
}

const char* tflite::EnumNameTensorType(TensorType type) {
  return type >= 0 && type <= TensorType_BFLOAT16 ? kTypeNames[type] : "";
}

const char* TfLiteTypeGetName(TfLiteType type) {
  if (type == kTfLiteNoType) return "NOTYPE";
  for (uint8_t stored = 0; stored <= tflite::TensorType_BFLOAT16; ++stored) {
    if (midge::tflm::TfLiteTypeOf(stored) == type) return kTypeNames[stored];
  }
  return "Unknown type";
}
