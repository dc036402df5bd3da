#include <new>

#include "tensorflow/lite/micro/micro_interpreter.h"

namespace tflite {

MicroResourceVariables* MicroResourceVariables::Create(MicroAllocator* allocator, int /*count*/) {
  if (allocator == nullptr) return nullptr;
  void* place = allocator->AllocatePersistentBuffer(sizeof(MicroResourceVariables));
  return place != nullptr ? new (place) MicroResourceVariables : nullptr;
}

TfLiteStatus MicroResourceVariables::ResetAll() {
  return interpreter_ != nullptr ? interpreter_->ResetResourceVariables() : kTfLiteOk;
}

}  // namespace tflite
