// What a checked set-up adds to the plan: whose each buffer is, and when it lives.
#pragma once

#include <stdint.h>

#include "runtime/invoke.h"

namespace midge {

// Each buffer has a guard of this size on either side, and its padding belongs to the later one.
inline constexpr uint32_t kGuardBytes = 32;

struct Mapped {
  enum Kind : uint8_t {
    kActivation,  // A tensor or scratch, in the arena or in a buffer of the caller's.
    kState,
    kPersistent,  // Only its node uses it, though it is no operand.
    kAlias,       // A tensor with no memory of its own.
    kCaller,      // No memory: its node runs subgraphs where no monitor sees them.
  };
  enum Flag : uint8_t {
    kInput = 1,
    kOutput = 2,
    kVarying = 4,   // It starts with a VaryingHeader, and may be used only in part.
    kNarrowed = 8,  // The compiler removed some of its channels.
  };

  [[nodiscard]] bool lasts() const { return kind == kState || kind == kPersistent; }
  [[nodiscard]] bool has(uint32_t flag) const { return (flags & flag) != 0; }

  uint32_t next;
  Ref place;
  Ref shape;  // Absent unless set-up derived one.
  uint32_t bytes;
  // It holds a value from the one step to the other, both included.
  uint32_t first;
  uint32_t last;
  int32_t tensor;  // -1 if it is none.
  uint16_t subgraph;
  uint16_t node;  // The one that asked for it.
  Kind kind;
  uint8_t flags;
  uint8_t type;
  uint8_t unused;
};

// PlanHeader::buffer_map leads here.
struct BufferMap {
  uint32_t checker_bytes;  // Of RAM, which lies directly before the state.
  uint32_t first;          // The list's offset in the plan.
  uint32_t count;
  uint32_t caller_count;
  // In the model's space.
  uint32_t weights_offset;
  uint32_t weights_bytes;
};

// Null unless the set-up was a checked one.
inline const BufferMap* MapOf(const midge_interpreter& interpreter) {
  if (!IsReady(interpreter) || PlanOf(interpreter).buffer_map == 0) return nullptr;
  return reinterpret_cast<const BufferMap*>(interpreter.spaces_[kPlanSpace] +
                                            PlanOf(interpreter).buffer_map);
}

// The records of a list, for a range-for. `Record` is Mapped, const or not.
template <typename Record>
class MappedList {
 public:
  MappedList(uint8_t* plan, uint32_t offset) : plan_(plan), offset_(offset) {}

  [[nodiscard]] MappedList begin() const { return *this; }
  [[nodiscard]] MappedList end() const { return {plan_, 0}; }
  bool operator!=(const MappedList& other) const { return offset_ != other.offset_; }
  Record& operator*() const { return *reinterpret_cast<Record*>(plan_ + offset_); }
  void operator++() { offset_ = (**this).next; }

 private:
  uint8_t* plan_;
  uint32_t offset_;
};

}  // namespace midge
