// The sigmoid and tanh of int16 values, interpolated in one table.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"

namespace midge::portable {

struct SigmoidTable {
  static constexpr uint32_t kLast = 255;
  // About 65536 * sigmoid(index / 24).
  uint16_t values[kLast + 1];
};

extern const SigmoidTable kSigmoidTable;

// The table at `position / 2^bits`, which is below kLast, times 2^bits.
MIDGE_INLINE uint32_t InterpolateSigmoid(uint32_t position, uint32_t bits) {
  const uint16_t* entry = &kSigmoidTable.values[position >> bits];
  const uint32_t low = entry[0];
  return (low << bits) + (position & ((1U << bits) - 1)) * (entry[1] - low);
}

MIDGE_INLINE uint32_t Magnitude(int32_t value) {
  return value < 0 ? 0 - static_cast<uint32_t>(value) : static_cast<uint32_t>(value);
}

// The argument of these two counts in steps of 1 / (3 * 4096), so a Q3.12 value is tripled first.
// The result is in Q0.15.

MIDGE_INLINE int32_t SigmoidQ15(int32_t x) {
  const uint32_t position = Magnitude(x);
  const auto upper = static_cast<int32_t>(
      position < SigmoidTable::kLast << 9 ? (InterpolateSigmoid(position, 9) + 512) >> 10 : 32767);
  return x < 0 ? 32768 - upper : upper;
}

MIDGE_INLINE int32_t TanhQ15(int32_t x) {
  const uint32_t position = Magnitude(x);
  const auto sigmoid = static_cast<int32_t>(
      position < SigmoidTable::kLast << 8 ? (InterpolateSigmoid(position, 8) + 128) >> 8 : 65535);
  return x < 0 ? 32768 - sigmoid : sigmoid - 32768;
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
