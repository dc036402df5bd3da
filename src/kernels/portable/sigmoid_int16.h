// The sigmoid and tanh of int16 values, interpolated in one table.
#pragma once

#include <stdint.h>

#include "kernels/fixed_point.h"

namespace midge::portable {

struct SigmoidTable {
  static constexpr uint32_t kLast = 255;
  // About 65536 * sigmoid(index / 24).
  uint16_t values[kLast + 1];
};

extern const SigmoidTable kSigmoidTable;

MIDGE_INLINE uint32_t Magnitude(int32_t value) {
  const auto sign = static_cast<uint32_t>(value >> 31);
  return (static_cast<uint32_t>(value) ^ sign) - sign;
}

// The table at |x| / 2^bits, times 2^bits. Its end stands for all that lies beyond.
MIDGE_INLINE int32_t InterpolateSigmoid(int32_t x, uint32_t bits) {
  const uint32_t position = Min<uint32_t>(Magnitude(x), (SigmoidTable::kLast << bits) - 1);
  const uint16_t* entry = &kSigmoidTable.values[position >> bits];
  const uint32_t low = entry[0];
  return static_cast<int32_t>((low << bits) + (position & ((1U << bits) - 1)) * (entry[1] - low));
}

// `value`, negated if x is negative.
MIDGE_INLINE int32_t WithSignOf(int32_t x, int32_t value) { return (value ^ x >> 31) - (x >> 31); }

// The argument of these two counts in steps of 1 / (3 * 4096), so a Q3.12 value is tripled first.
// The result is in Q0.15.

MIDGE_INLINE int32_t SigmoidQ15(int32_t x) {
  return 16384 + WithSignOf(x, (InterpolateSigmoid(x, 9) + 512 - (16384 << 10)) >> 10);
}

MIDGE_INLINE int32_t TanhQ15(int32_t x) {
  return WithSignOf(x, (InterpolateSigmoid(x, 8) + 128 - (32768 << 8)) >> 8);
}

// Takes an input to that argument: input * multiplier / 2^shift, halves rounding up.
struct SigmoidScale {
  int32_t multiplier;
  int32_t shift;  // From 0 to 31.
};

inline constexpr SigmoidScale kFromQ12 = {3, 0};

// Both may work in place.
void SigmoidRow(const int16_t* input, int16_t* output, uint32_t count, const SigmoidScale& scale);
void TanhRow(const int16_t* input, int16_t* output, uint32_t count, const SigmoidScale& scale);

}  // namespace midge::portable
