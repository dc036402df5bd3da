// Lifetimes in, offsets out. The planner needs no memory beyond the buffers' own records.
#pragma once

#include <stdint.h>

namespace midge {

inline constexpr uint32_t kMaxBuffers = UINT16_MAX;
inline constexpr uint32_t kMaxPlanBytes = uint32_t{1} << 28;

struct Buffer {
  // Sizes and leads are multiples of the alignment wanted, and at most kMaxPlanBytes.
  uint32_t bytes;
  // The result. A buffer of no bytes keeps the value it came with.
  uint32_t offset;
  uint32_t lead;
  // It is live from `first` to `last`, both included.
  uint16_t first;
  uint16_t last;
  // How many records back (0 for none) lie buffers that this one may overlap, if their lives end as
  // its own begins, and it starts at least `lead` bytes before them.
  uint8_t trails[2];

  // The planner's own.
  uint16_t order;
  uint16_t neighbour;
  uint16_t outliver;
};

// Records that grow down from the end of some memory, in order of `first`.
class Buffers {
 public:
  Buffers(Buffer* end, uint32_t count) : end_(end), count_(count) {}
  Buffer& operator[](uint32_t number) const { return *(end_ - 1 - number); }
  [[nodiscard]] uint32_t size() const { return count_; }

 private:
  Buffer* end_;
  uint32_t count_;
};

// Sets each offset, and returns the bytes needed: at most the sum of the sizes. A result above
// kMaxPlanBytes means that no plan was found within that. Time is about linear in the count.
uint32_t PlanBuffers(Buffers buffers);

// The same with a longer search, for a plan that is made ahead of time.
uint32_t PlanBuffersAtLength(Buffers buffers);

}  // namespace midge
