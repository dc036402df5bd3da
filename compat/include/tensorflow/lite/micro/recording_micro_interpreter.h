#pragma once

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/recording_micro_allocator.h"

namespace tflite {

// After the arena or the allocator come the same arguments as for a MicroInterpreter.
class RecordingMicroInterpreter : public MicroInterpreter {
 public:
  template <typename... Rest>
  RecordingMicroInterpreter(const Model* model, const MicroOpResolver& resolver, uint8_t* arena,
                            size_t size, Rest... rest)
      : MicroInterpreter(model, resolver, arena, size, rest...), recorder_(arena, size) {
    Own(&recorder_);
  }
  template <typename... Rest>
  RecordingMicroInterpreter(const Model* model, const MicroOpResolver& resolver,
                            RecordingMicroAllocator* allocator, Rest... rest)
      : MicroInterpreter(model, resolver, allocator, rest...), recorder_(nullptr, 0) {
    if (allocator == nullptr) Own(&recorder_);
  }

  const RecordingMicroAllocator& GetMicroAllocator() const {
    return static_cast<const RecordingMicroAllocator&>(allocator());
  }

 private:
  // Outside the arena, so that recording changes none of the figures.
  RecordingMicroAllocator recorder_;
};

}  // namespace tflite
