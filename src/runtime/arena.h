// The arena during set-up. The plan grows from its start. The workspace, which the state and the
// activations later cover, grows from its end: tensor slots, then kernels, then buffer records.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "ops/plan_layout.h"
#include "plan/planner.h"

namespace midge {

// What set-up has learnt of a tensor. Both are absent while the file's word stands.
struct TensorSlot {
  Ref data;
  Ref shape;
};

class Arena {
 public:
  // An arena that is too small is tried in each mode in turn.
  enum class Mode : uint8_t {
    kBuild,
    kMeasure,  // Stores only what set-up reads back, and finds the exact size.
    kBound,    // Stores nothing, and finds a size that suffices.
  };

  // `start` is aligned to kArenaAlignment.
  Arena(uint8_t* start, uint32_t size, Mode mode) : start_(start), size_(size & ~7U), mode_(mode) {}

  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] bool building() const { return mode_ == Mode::kBuild; }
  [[nodiscard]] bool has_workspace() const { return mode_ != Mode::kBound; }
  // Something that this mode must store did not fit.
  [[nodiscard]] bool exhausted() const { return exhausted_; }

  // Adds to the plan. Null if it was only counted: it is stored when building, and when measuring
  // if set-up will read it back.
  uint8_t* Allocate(uint32_t bytes, uint32_t alignment, bool read_back);
  template <typename T>
  [[nodiscard]] T& At(uint32_t offset) const {
    return *reinterpret_cast<T*>(start_ + offset);
  }
  // Of what Allocate returned, null included.
  [[nodiscard]] Ref RefOf(const void* allocation) const;

  // Comes first. The slots are null with no workspace.
  void AddSlots(uint32_t count);
  [[nodiscard]] TensorSlot* slots() const;

  // The kernel's number in the table.
  uint16_t AddKernel(Kernel kernel);
  [[nodiscard]] Kernel KernelAt(uint16_t number) const {
    return (reinterpret_cast<KernelSlot*>(slots()) - 1 - number)->kernel;
  }
  // Moves that table into the plan, and returns its offset.
  uint32_t StoreKernels();

  // Null if the buffer was only counted.
  Buffer* AddBuffer(uint32_t bytes);
  [[nodiscard]] Buffers buffers() const;
  [[nodiscard]] uint32_t buffer_count() const { return buffer_count_; }
  // Gives each buffer its offset, and returns the bytes that they span. With no workspace, a bound.
  [[nodiscard]] uint32_t PlanActivations(uint32_t (*plan)(Buffers) = PlanBuffers) const {
    return has_workspace() ? plan(buffers()) : buffer_bytes_;
  }

  // These saturate above kMaxOffset.
  [[nodiscard]] uint32_t plan_bytes() const { return plan_bytes_; }
  [[nodiscard]] uint32_t buffer_bytes() const { return buffer_bytes_; }
  [[nodiscard]] uint32_t workspace_bytes() const;

 private:
  bool Fits();
  [[nodiscard]] KernelSlot* kernels_end() const;

  uint8_t* start_;
  uint32_t size_;
  uint32_t plan_bytes_ = 0;
  uint32_t stored_bytes_ = 0;
  uint32_t buffer_bytes_ = 0;
  uint32_t slot_count_ = 0;
  uint32_t buffer_count_ = 0;
  uint16_t kernel_count_ = 0;
  Mode mode_;
  bool exhausted_ = false;
};

// Once it is planned.
inline Ref PlaceOf(const Buffer& buffer) {
  // A bound buffer has no bytes to plan, and holds its whole place instead of an offset.
  return buffer.offset > kMaxOffset ? static_cast<Ref>(buffer.offset)
                                    : MakeRef(kActivationSpace, buffer.offset);
}

// A sum of sizes that stops growing once it is past every limit.
uint32_t AddBytes(uint32_t total, uint32_t bytes);

}  // namespace midge
