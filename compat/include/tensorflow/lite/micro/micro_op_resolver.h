#pragma once

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/compatibility.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace midge {
namespace tflm {

// What runs the operators that an application writes itself.
struct CustomSupport;
extern const CustomSupport kCustomSupport;

// What a resolver remembers of calls that failed, whose results programs tend to ignore.
struct ResolverHistory {
  unsigned capacity;
  unsigned turned_away;
  unsigned without_invoke;
  // Set once an interpreter has allocated its tensors with it. Nothing can be added then.
  mutable uint32_t in_use;
};

}  // namespace tflm
}  // namespace midge

namespace tflite {

class BuiltinDataAllocator;
class ErrorReporter;

using TfLiteBridgeBuiltinParseFunction = TfLiteStatus (*)(const Operator*, ErrorReporter*,
                                                          BuiltinDataAllocator*, void**);

class MicroOpResolver {
 public:
  MicroOpResolver() : custom_support_(&midge::tflm::kCustomSupport) {}
  MicroOpResolver(const MicroOpResolver&) = default;
  MicroOpResolver& operator=(const MicroOpResolver&) = default;
  virtual ~MicroOpResolver() = default;

  virtual const TFLMRegistration* FindOp(BuiltinOperator code) const = 0;
  virtual const TFLMRegistration* FindOp(const char* name) const = 0;
  // Midge parses options itself, and never calls this.
  virtual TfLiteBridgeBuiltinParseFunction GetOpDataParser(BuiltinOperator /*code*/) const {
    return nullptr;
  }

  // The rest is for the interpreter. `name` counts only for BuiltinOperator_CUSTOM.
  virtual const TFLMRegistration* FindVersion(BuiltinOperator code, const char* name,
                                              int /*version*/) const {
    return code == BuiltinOperator_CUSTOM ? FindOp(name) : FindOp(code);
  }
  const midge::tflm::CustomSupport* custom_support() const { return custom_support_; }
  const midge::tflm::ResolverHistory& history() const { return history_; }

  TF_LITE_REMOVE_VIRTUAL_DELETE

 protected:
  explicit constexpr MicroOpResolver(unsigned capacity) : history_{capacity, 0, 0, 0} {}

  const midge::tflm::CustomSupport* custom_support_ = nullptr;
  midge::tflm::ResolverHistory history_ = {};
};

}  // namespace tflite
