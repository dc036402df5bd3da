#include "in_place.h"
#include "kernels/fixed_point.h"
#include "ops/plan_layout.h"
#include "tensorflow/lite/micro/micro_allocator.h"

namespace tflite {
namespace {

using midge::kArenaAlignment;

size_t SlackAt(const uint8_t* start, size_t offset, size_t alignment) {
  return -(reinterpret_cast<uintptr_t>(start) + offset) & (alignment - 1);
}

// The offset of the last aligned address in the range, or 0.
size_t AlignedEnd(const uint8_t* start, size_t size) {
  const size_t excess = (reinterpret_cast<uintptr_t>(start) + size) % kArenaAlignment;
  return size - midge::Min(size, excess);
}

}  // namespace

SingleArenaBufferAllocator::SingleArenaBufferAllocator(uint8_t* arena, size_t size)
    : start_(arena), size_(arena != nullptr ? size : 0) {}

void SingleArenaBufferAllocator::UseSecondArena(uint8_t* arena, size_t size) {
  second_ = arena;
  second_size_ = size;
}

size_t SingleArenaBufferAllocator::NextOffset(size_t alignment) const {
  return top_ + SlackAt(start_, top_, alignment);
}

uint8_t* SingleArenaBufferAllocator::AllocatePersistentBuffer(size_t bytes, size_t alignment) {
  const bool shares = activation_bytes_ != 0 && !has_second_arena();
  const size_t limit = shares ? AlignedEnd(start_, size_) - activation_bytes_ : size_;
  const size_t offset = NextOffset(alignment);
  if (offset > limit || bytes > limit - offset) return nullptr;
  top_ = offset + bytes;
  requested_ += bytes;
  ++count_;
  return start_ + offset;
}

size_t SingleArenaBufferAllocator::ActivationArenaNeed(size_t bytes) const {
  return (has_second_arena() ? SlackAt(second_, 0, kArenaAlignment) : NextOffset(kArenaAlignment)) +
         bytes;
}

uint8_t* SingleArenaBufferAllocator::ShareActivations(size_t bytes) {
  if (ActivationArenaNeed(bytes) > ActivationArenaSize()) return nullptr;
  activation_bytes_ = midge::Max(activation_bytes_, bytes);
  uint8_t* start = has_second_arena() ? second_ : start_;
  return start + (AlignedEnd(start, ActivationArenaSize()) - bytes);
}

size_t SingleArenaBufferAllocator::GetUsedBytes() const {
  const size_t with_activations =
      activation_bytes_ != 0 ? ActivationArenaNeed(activation_bytes_) : 0;
  const size_t lasting = midge::Max(peak_, top_);
  return has_second_arena() ? lasting + with_activations : midge::Max(lasting, with_activations);
}

MicroAllocator* MicroAllocator::Create(uint8_t* arena, size_t size, MemoryPlannerType planner) {
  return midge::tflm::BuildInOwnArena<MicroAllocator>(arena, size,
                                                      planner == MemoryPlannerType::kLinear);
}

MicroAllocator* MicroAllocator::Create(uint8_t* persistent_arena, size_t persistent_size,
                                       uint8_t* activation_arena, size_t activation_size,
                                       MemoryPlannerType planner) {
  MicroAllocator* allocator = Create(persistent_arena, persistent_size, planner);
  if (allocator != nullptr) allocator->arena_.UseSecondArena(activation_arena, activation_size);
  return allocator;
}

void MicroAllocator::Record(RecordedAllocationType type, RecordedAllocation allocation) {
  if (records_ == nullptr) return;
  RecordedAllocation& record = records_[static_cast<int>(type)];
  record.requested_bytes += allocation.requested_bytes;
  record.used_bytes += allocation.used_bytes;
  record.count += allocation.count;
}

uint8_t* MicroAllocator::Allocate(size_t bytes, size_t alignment, RecordedAllocationType type) {
  const size_t before = arena_.GetPersistentUsedBytes();
  uint8_t* memory = arena_.AllocatePersistentBuffer(bytes, alignment);
  if (memory != nullptr) Record(type, {bytes, arena_.GetPersistentUsedBytes() - before, 1});
  return memory;
}

void* MicroAllocator::AllocatePersistentBuffer(size_t bytes) {
  return Allocate(bytes, kArenaAlignment, RecordedAllocationType::kPersistentBufferData);
}

}  // namespace tflite
