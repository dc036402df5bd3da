// Midge plans memory itself. A planner says only whether every tensor is to be preserved.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace tflite {

enum class MemoryPlannerType { kGreedy, kLinear };

class MicroMemoryPlanner {
 public:
  bool preserves_all_tensors() const { return preserves_all_tensors_; }

 protected:
  explicit constexpr MicroMemoryPlanner(bool preserves) : preserves_all_tensors_(preserves) {}

 private:
  bool preserves_all_tensors_;
};

struct GreedyMemoryPlanner : MicroMemoryPlanner {
  constexpr GreedyMemoryPlanner() : MicroMemoryPlanner(false) {}
};

struct LinearMemoryPlanner : MicroMemoryPlanner {
  constexpr LinearMemoryPlanner() : MicroMemoryPlanner(true) {}
};

struct BufferDescriptor {
  int32_t offset;
};

struct BufferPlan {
  int32_t buffer_count;
  BufferDescriptor buffer_plan_entries[1];
};

constexpr size_t SizeOfBufferPlan(int32_t count) {
  return sizeof(BufferPlan) +
         sizeof(BufferDescriptor) * static_cast<size_t>(count > 1 ? count - 1 : 0);
}

// The plan numbers TFLM's own buffers, which are not Midge's, so it is not followed.
struct NonPersistentMemoryPlannerShim : MicroMemoryPlanner {
  explicit constexpr NonPersistentMemoryPlannerShim(const BufferPlan* /*plan*/)
      : MicroMemoryPlanner(false) {}
};

}  // namespace tflite
