#pragma once

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace midge {
namespace tflm {

// One of Midge's own operators. Using it links them all.
const TFLMRegistration* FindAmongAll(int32_t code, const char* name);

}  // namespace tflm
}  // namespace midge

namespace tflite {

// Midge's operators take no RAM here. What is added, up to 32, comes before them.
class AllOpsResolver : public MicroMutableOpResolver<32> {
 public:
  const TFLMRegistration* FindVersion(BuiltinOperator code, const char* name,
                                      int version) const override {
    const TFLMRegistration* added = MicroMutableOpResolver::FindVersion(code, name, version);
#ifdef MIDGE_TFLM_COMPILED_ONLY
    return added;
#else
    return added != nullptr ? added : midge::tflm::FindAmongAll(code, name);
#endif
  }

  TF_LITE_REMOVE_VIRTUAL_DELETE
};

namespace ops {
namespace micro {

using ::tflite::AllOpsResolver;

}  // namespace micro
}  // namespace ops
}  // namespace tflite
