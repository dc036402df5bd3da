// Register_X() for every operator, narrow ones included.
#pragma once

#include "tensorflow/lite/c/common.h"

extern "C" {
#define MIDGE_OP(name, signature, ...)   \
  extern const midge_op midge_op_##name; \
  __VA_ARGS__
#define MIDGE_FORM(name, form, ...) extern const midge_op midge_op_##name##form;
#include "midge/ops/list.def"
#undef MIDGE_FORM
#undef MIDGE_OP
}

// A firmware whose models are all compiled links no operator.
#ifdef MIDGE_TFLM_COMPILED_ONLY
#define MIDGE_TFLM_OP(name) static_cast<const midge_op*>(nullptr)
#else
#define MIDGE_TFLM_OP(name) (&midge_op_##name)
#endif

namespace midge {
namespace tflm {

// Names an operator without linking it.
struct OperatorId {
  int32_t code;
  const char* custom_name;
};

#define MIDGE_OP(name, ...) extern const OperatorId k##name##Id;
#include "midge/ops/list.def"
#undef MIDGE_OP

}  // namespace tflm
}  // namespace midge

namespace tflite {

#define MIDGE_BY_VALUE(upper, name)                              \
  inline midge::tflm::NativeRegistration Register_##upper() {    \
    return midge::tflm::NativeRegistration(MIDGE_TFLM_OP(name)); \
  }
#define MIDGE_BY_POINTER(upper, name)                                         \
  inline TFLMRegistration* Register_##upper() {                               \
    static midge::tflm::NativeRegistration registration(MIDGE_TFLM_OP(name)); \
    return &registration;                                                     \
  }
#include "tensorflow/lite/micro/kernels/midge_registrations.def"
#undef MIDGE_BY_POINTER
#undef MIDGE_BY_VALUE

namespace tflm_signal {
#define MIDGE_BY_VALUE(upper, name)
#define MIDGE_BY_POINTER(upper, name) using ::tflite::Register_##upper;
#include "tensorflow/lite/micro/kernels/midge_registrations.def"
#undef MIDGE_BY_POINTER
#undef MIDGE_BY_VALUE
}  // namespace tflm_signal

// The oldest spelling. Programs also declare these themselves, so they are not inline.
namespace ops {
namespace micro {
#define MIDGE_BY_VALUE(upper, name) TfLiteRegistration* Register_##upper();
#define MIDGE_BY_POINTER MIDGE_BY_VALUE
#include "tensorflow/lite/micro/kernels/midge_registrations.def"
#undef MIDGE_BY_POINTER
#undef MIDGE_BY_VALUE
}  // namespace micro
}  // namespace ops

}  // namespace tflite
