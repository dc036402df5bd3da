// Turns 32-bit sums into int8 outputs, with the bits of TFLM's two roundings.
#pragma once

#include <stdint.h>

#include "kernels/fixed_point.h"
#include "kernels/matrix_params.h"

namespace midge::scalar {

// A scale below one half: (1 - shortfall) / 2^(1 + extra_shift).
struct Factor {
  int32_t minus_shortfall;  // Over 2^31. It is a bit shorter than the multiplier that it replaces.
  uint32_t extra_shift;
};

// The multiplier is 0, or else positive with a shift below 0.
constexpr Factor FactorOf(Scale scale) {
  if (scale.multiplier == 0) return {-(int32_t{1} << 30), 31};
  return {scale.multiplier + INT32_MIN, static_cast<uint32_t>(-1 - scale.shift)};
}

struct Finishing {
  MIDGE_INLINE Finishing(Int8Levels levels, bool factor_per_sum)
      : zero_point(levels.output_zero_point),
        min(levels.min),
        max(levels.max),
        least_sum(min >= zero_point ? 0 : INT32_MIN),
        factor_step(factor_per_sum ? sizeof(Factor) : 0) {}

  // The factor of the sum `index` places on.
  [[nodiscard]] MIDGE_INLINE const Factor* Skip(const Factor* factors, uint32_t index) const {
    return reinterpret_cast<const Factor*>(reinterpret_cast<const char*>(factors) +
                                           index * factor_step);
  }

  uint32_t count = 0;  // Of sums; Finish needs at least 1.
  int32_t zero_point;
  int32_t min;
  int32_t max;
  int32_t least_sum;     // Those below it give `min`, so a ReLU spares half of the multiplying.
  uint32_t factor_step;  // In bytes.
};

void Finish(const int32_t* sums, const Factor* factors, int8_t* output, const Finishing& how);

}  // namespace midge::scalar
