#pragma once

#include "tensorflow/lite/micro/micro_allocator.h"

namespace tflite {

class MicroInterpreter;

// As in TFLM, the values lie in the interpreter's arena, so this takes a few bytes of the
// allocator's. Midge counts the variables itself, and runs them without this object too.
class MicroResourceVariables {
 public:
  static MicroResourceVariables* Create(MicroAllocator* allocator, int count);

  // Sets each variable to its real value of zero.
  TfLiteStatus ResetAll();

 private:
  friend class MicroInterpreter;

  MicroInterpreter* interpreter_ = nullptr;  // The last to allocate its tensors with this.
};

}  // namespace tflite
