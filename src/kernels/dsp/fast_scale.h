// Requantisation to int8 in three instructions, with the bits of TFLM's two roundings.
#pragma once

#include <stdint.h>

#include "kernels/dsp/simd.h"

namespace midge::dsp {

// A scale below one half, multiplier / 2^(31 + right_shift), as two factors over 2^32.
struct FastScale {
  int32_t fraction;  // 2 * multiplier - 2^32, so that sum + sum * fraction cannot overflow.
  int32_t power;     // -2^(32 - right_shift): 2^31 itself would not fit.
};

// `shift` counts to the left, as TFLM's does. A multiplier is 0 or at least 2^30.
constexpr bool FitsFastScale(int32_t multiplier, int32_t shift) {
  return multiplier == 0 || shift < 0;
}

inline FastScale MakeFastScale(int32_t multiplier, int32_t shift) {
  if (multiplier == 0) return {0, 0};
  return {Signed(Bits(multiplier) << 1), Signed(0u - (1u << (32 + shift)))};
}

// The scaled sum plus the zero point, clamped to int8_t.
MIDGE_INLINE int32_t Requantize(int32_t sum, FastScale scale, int32_t zero_point) {
  const int32_t product = Smmlar(sum, scale.fraction, sum);
  // The second rounding takes halves away from zero.
  return Ssat8(Smmlsr(AddWrapping(product, product >> 31), scale.power, zero_point));
}

// Narrows results to an activation's range. Converters choose scales that make that range all of
// int8_t, so a pass of its own, skipped then, is cheaper than a clamp in each inner loop.
void ClampBytes(int8_t* values, uint32_t count, int32_t low, int32_t high);

}  // namespace midge::dsp
