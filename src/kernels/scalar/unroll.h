// Straight-line code and values that stay in registers, whatever the user's optimisation flags.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

// Runs the statements with `index` from 0 to `count` - 1.
#define MIDGE_UNROLL(index, count, ...) \
  ::midge::scalar::Unroll<count>([&](uint32_t index) MIDGE_INLINE_LAMBDA { __VA_ARGS__; })

namespace midge::scalar {

template <uint32_t kCount, typename Body>
MIDGE_INLINE void Unroll(const Body& body) {
  if constexpr (kCount > 1) Unroll<kCount - 1>(body);
  body(kCount - 1);
}

// Has the value worked out here. Otherwise GCC moves loads up and sums down, and then spills.
template <typename T>
MIDGE_INLINE void Settle([[maybe_unused]] T& value) {
#if defined(__GNUC__) && !defined(MIDGE_NO_ASM)
  __asm__ volatile("" : "+r"(value));
#endif
}

MIDGE_INLINE void Accumulate(int32_t& sum, int32_t term) {
  sum = static_cast<int32_t>(static_cast<uint32_t>(sum) + static_cast<uint32_t>(term));
  Settle(sum);
}

}  // namespace midge::scalar
