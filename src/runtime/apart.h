// That each region has memory of its own, which both modes check.
#pragma once

#include "runtime/invoke.h"
#include "runtime/spans.h"

namespace midge {

inline midge_status CheckApart(const midge_span* regions, size_t count, midge_span arena) {
  for (size_t i = 0; i < count; ++i) {
    bool apart = regions != nullptr && regions[i].start != nullptr && !SpansMeet(regions[i], arena);
    for (size_t earlier = 0; earlier < i; ++earlier) {
      apart = apart && !SpansMeet(regions[i], regions[earlier]);
    }
    if (!apart) return StatusOf(InvokeReason::kRegionsOverlap, 0, static_cast<int32_t>(i));
  }
  return kOk;
}

}  // namespace midge
