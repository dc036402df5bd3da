// Fast float functions, good to a few units in the last place. Their bits may differ between
// cores, so they serve float results only.
#pragma once

#include <stdint.h>
#include <string.h>

#include "kernels/compiler.h"

namespace midge::portable {

inline constexpr uint32_t kSignBit = 0x80000000;
inline constexpr uint32_t kInfinityBits = 0x7F800000;

template <typename To, typename From>
MIDGE_INLINE To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#if defined(__GNUC__)
  __builtin_memcpy(&to, &from, sizeof to);  // No call, even under -fno-builtin.
#else
  memcpy(&to, &from, sizeof to);
#endif
  return to;
}

MIDGE_INLINE uint32_t FloatBits(float value) { return BitCast<uint32_t>(value); }
MIDGE_INLINE float FloatFromBits(uint32_t bits) { return BitCast<float>(bits); }

// Whether |value| < limit; false for a NaN. Integers compare faster on every microcontroller.
MIDGE_INLINE bool Within(float value, float limit) {
  return FloatBits(value) << 1 < FloatBits(limit) << 1;
}

float Exp(float x);
// e^x - 1, with no loss near 0. `x` is below 87.
float ExpMinusOne(float x);
float Sigmoid(float x);
float Tanh(float x);

// These two are exact. Halves round to even.
float RoundToEven(float x);
float Floor(float x);

// Clamps to a range that holds 0, and keeps NaNs. It may work in place.
void ClampFloats(const float* input, float* output, uint32_t count, float low, float high);

}  // namespace midge::portable
