// 64-bit arithmetic in far less flash than the compiler's library takes for it, or for doubles.
#pragma once

#include <stdint.h>

namespace midge::portable {

// a * b / 2^64, less by at most 2.
uint64_t MultiplyHigh(uint64_t a, uint64_t b);

// (rest * 2^64 + low) / divisor, where rest < divisor <= 2^63. `rest` becomes the remainder.
uint64_t DivideLong(uint64_t& rest, uint64_t low, uint64_t divisor);

// Keeps the 53 leading bits, as a double would: halves round to even. `value` is below 2^63.
uint64_t RoundAsDouble(uint64_t value);

// The nearest float.
float FloatOf(int64_t value);

// 1 / n!, with 62 fraction bits.
struct InverseFactorials {
  static constexpr uint32_t kCount = 20;
  uint64_t q62[kCount];
};
extern const InverseFactorials kInverseFactorials;

}  // namespace midge::portable
