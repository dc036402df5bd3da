#pragma once

#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/arena_allocator/single_arena_buffer_allocator.h"
#include "tensorflow/lite/micro/compatibility.h"
#include "tensorflow/lite/micro/memory_planner/micro_memory_planner.h"
#include "tensorflow/lite/micro/micro_arena_constants.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite {

class ErrorReporter;

enum class RecordedAllocationType {
  kTfLiteEvalTensorData,                    // The plan's records of inputs and outputs.
  kPersistentTfLiteTensorData,              // What input() and output() return.
  kPersistentTfLiteTensorQuantizationData,  // Their quantisation.
  kPersistentBufferData,                    // From AllocatePersistentBuffer.
  kTfLiteTensorVariableBufferData,          // State: variables and operators' memory.
  kNodeAndRegistrationArray,                // The plan's steps and tables, and custom nodes.
  kOpData,                                  // The builtin_data of replaced operators.
};

struct RecordedAllocation {
  size_t requested_bytes;
  size_t used_bytes;
  size_t count;
};

// Interpreters that share one keep their own plans and state, and share their activations.
class MicroAllocator {
 public:
  // Each builds the allocator inside the (first) arena, and gives null if even that does not fit.
  static MicroAllocator* Create(uint8_t* arena, size_t size,
                                MemoryPlannerType planner = MemoryPlannerType::kGreedy);
  static MicroAllocator* Create(uint8_t* persistent_arena, size_t persistent_size,
                                uint8_t* activation_arena, size_t activation_size,
                                MemoryPlannerType planner = MemoryPlannerType::kGreedy);
  static MicroAllocator* Create(uint8_t* arena, size_t size, const MicroMemoryPlanner* planner) {
    const bool linear = planner != nullptr && planner->preserves_all_tensors();
    return Create(arena, size, linear ? MemoryPlannerType::kLinear : MemoryPlannerType::kGreedy);
  }
  static MicroAllocator* Create(uint8_t* arena, size_t size, ErrorReporter* /*reporter*/) {
    return Create(arena, size);
  }
  static size_t GetDefaultTailUsage(bool /*is_memory_planner_given*/) {
    return sizeof(MicroAllocator) + alignof(MicroAllocator);
  }

  // Aligned to 16 bytes; null if there is no room.
  void* AllocatePersistentBuffer(size_t bytes);
  size_t used_bytes() const { return arena_.GetUsedBytes(); }
  bool preserves_all_tensor() const { return preserves_; }

  // ---- The rest is for the library. ----

  MicroAllocator(uint8_t* arena, size_t size, bool preserves)
      : arena_(arena, size), preserves_(preserves) {}

  SingleArenaBufferAllocator& arena() { return arena_; }
  uint8_t* Allocate(size_t bytes, size_t alignment, RecordedAllocationType type);
  void Record(RecordedAllocationType type, RecordedAllocation allocation);
  // One for each type; null unless this is a RecordingMicroAllocator.
  RecordedAllocation* records() const { return records_; }
  static constexpr int kRecordCount = static_cast<int>(RecordedAllocationType::kOpData) + 1;

 protected:
  SingleArenaBufferAllocator arena_;
  RecordedAllocation* records_ = nullptr;
  bool preserves_;
};

}  // namespace tflite
