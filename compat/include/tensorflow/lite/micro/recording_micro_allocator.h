#pragma once

#include "tensorflow/lite/micro/micro_allocator.h"

namespace tflite {

class RecordingMicroAllocator : public MicroAllocator {
 public:
  static RecordingMicroAllocator* Create(uint8_t* arena, size_t size,
                                         ErrorReporter* reporter = nullptr);
  static size_t GetDefaultTailUsage() {
    return sizeof(RecordingMicroAllocator) + alignof(RecordingMicroAllocator);
  }

  RecordedAllocation GetRecordedAllocation(RecordedAllocationType type) const {
    return recorded_[static_cast<int>(type)];
  }
  const RecordingSingleArenaBufferAllocator* GetSimpleMemoryAllocator() const { return &arena_; }
  void PrintAllocations() const;

  // For the library.
  RecordingMicroAllocator(uint8_t* arena, size_t size) : MicroAllocator(arena, size, false) {
    records_ = recorded_;
  }
  RecordingMicroAllocator(const RecordingMicroAllocator&) = delete;

 private:
  RecordedAllocation recorded_[kRecordCount] = {};
};

}  // namespace tflite
