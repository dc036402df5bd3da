// How full a stack may be.
#pragma once

#include <cstddef>

#include "midge/stack.h"

namespace midge::host {

constexpr bool IsTight(size_t used, size_t size) {
  return used * 100 > size * MIDGE_STACK_WARNING_PERCENT;
}

// The least size that is not tight, in whole multiples of every core's stack alignment.
constexpr size_t RecommendedStack(size_t used) {
  constexpr size_t kAlignment = 16;
  const size_t least = (used * 100 + MIDGE_STACK_WARNING_PERCENT - 1) / MIDGE_STACK_WARNING_PERCENT;
  return (least + kAlignment - 1) / kAlignment * kAlignment;
}

}  // namespace midge::host
