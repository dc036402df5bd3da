// Spans of memory. It needs the public headers alone, so the service uses it too.
#pragma once

#include "midge/types.h"

namespace midge {

inline bool SpansMeet(midge_span a, midge_span b) {
  const auto first = reinterpret_cast<uintptr_t>(a.start);
  const auto second = reinterpret_cast<uintptr_t>(b.start);
  return a.bytes != 0 && b.bytes != 0 && (second - first < a.bytes || first - second < b.bytes);
}

}  // namespace midge
