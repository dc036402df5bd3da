#pragma once

#include "tensorflow/lite/c/common.h"

namespace tflite {

template <typename T>
constexpr TfLiteType typeToTfLiteType() {
  return kTfLiteNoType;
}

template <TfLiteType kType>
struct TfLiteTypeToType;

#define MIDGE_MATCH(CType, value)                  \
  template <>                                      \
  constexpr TfLiteType typeToTfLiteType<CType>() { \
    return value;                                  \
  }                                                \
  template <>                                      \
  struct TfLiteTypeToType<value> {                 \
    using Type = CType;                            \
  };
MIDGE_MATCH(bool, kTfLiteBool)
MIDGE_MATCH(float, kTfLiteFloat32)
MIDGE_MATCH(double, kTfLiteFloat64)
MIDGE_MATCH(int8_t, kTfLiteInt8)
MIDGE_MATCH(int16_t, kTfLiteInt16)
MIDGE_MATCH(int32_t, kTfLiteInt32)
MIDGE_MATCH(int64_t, kTfLiteInt64)
MIDGE_MATCH(uint8_t, kTfLiteUInt8)
MIDGE_MATCH(uint16_t, kTfLiteUInt16)
MIDGE_MATCH(uint32_t, kTfLiteUInt32)
MIDGE_MATCH(uint64_t, kTfLiteUInt64)
MIDGE_MATCH(TfLiteFloat16, kTfLiteFloat16)
#undef MIDGE_MATCH

}  // namespace tflite
