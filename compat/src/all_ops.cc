// The registrations behind AllOpsResolver and the oldest Register_X().
#include <string.h>

#include "ops/operator.h"
#include "tensorflow/lite/micro/all_ops_resolver.h"

namespace midge::tflm {

const TFLMRegistration* FindAmongAll(int32_t code, const char* name) {
  static constexpr TFLMRegistration kAll[] = {
#define MIDGE_OP(op, signature, ...) \
  {nullptr,                          \
   nullptr,                          \
   nullptr,                          \
   InvokeNative,                     \
   nullptr,                          \
   (signature).code,                 \
   (signature).custom_name,          \
   0,                                \
   &midge_op_##op},
#include "midge/ops/list.def"
#undef MIDGE_OP
  };
  for (const TFLMRegistration& registration : kAll) {
    if (registration.builtin_code != code) continue;
    if (registration.custom_name == nullptr || strcmp(registration.custom_name, name) == 0) {
      return &registration;
    }
  }
  return nullptr;
}

}  // namespace midge::tflm

namespace tflite::ops::micro {

// NOLINTBEGIN(bugprone-macro-parentheses): the star is part of a type.
#define MIDGE_BY_VALUE(upper, name)                                        \
  TfLiteRegistration* Register_##upper() {                                 \
    static midge::tflm::NativeRegistration registration(&midge_op_##name); \
    return &registration;                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define MIDGE_BY_POINTER MIDGE_BY_VALUE
#include "tensorflow/lite/micro/kernels/midge_registrations.def"
#undef MIDGE_BY_POINTER
#undef MIDGE_BY_VALUE

}  // namespace tflite::ops::micro
