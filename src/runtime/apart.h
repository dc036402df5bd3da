// That each region has memory of its own, which both modes check.
#pragma once

#include "runtime/invoke.h"

namespace midge {

inline bool SpansMeet(midge_span a, midge_span b) {
  const auto first = reinterpret_cast<uintptr_t>(a.start);
  const auto second = reinterpret_cast<uintptr_t>(b.start);
  return a.bytes != 0 && b.bytes != 0 && (second - first < a.bytes || first - second < b.bytes);
}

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
