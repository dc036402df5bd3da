// The offsets in a model's OfflineMemoryAllocation metadata. They count from the arena's start.
#pragma once

#include "placement.h"
#include "session.h"

namespace midge::tflm {

inline constexpr char kOfflinePlanMetadata[] = "OfflineMemoryAllocation";

class OfflinePlan {
 public:
  // Checks the plan, and sets aside the memory that it covers. False, with a message, on failure.
  bool Reserve(Session& session, Lowering& checker, Bytes metadata);

  [[nodiscard]] uint8_t* memory() const { return memory_; }

  // Midge keeps some tensors alive for longer than TFLM does. Where that makes two meet, the later
  // one is planned as if its offset were -1.
  void Apply(Placement& placement) const;

 private:
  [[nodiscard]] int32_t OffsetAt(uint32_t tensor) const;

  const uint8_t* offsets_ = nullptr;
  uint8_t* memory_ = nullptr;
  uint32_t count_ = 0;
  uint32_t extent_ = 0;
};

}  // namespace midge::tflm
