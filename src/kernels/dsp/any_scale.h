// FastScale's requantisation for scales of any size, and with no clamp.
#pragma once

#include "kernels/dsp/simd.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {

struct AnyScale {
  // The multiplier must be above 0.
  MIDGE_INLINE explicit AnyScale(Scale scale)
      : left(Max<int32_t>(scale.shift, 0)),
        fraction(Signed(Bits(scale.multiplier) << 1)),
        power(scale.shift < 0 ? Signed(0 - (1U << (32 + scale.shift))) : 0) {}

  [[nodiscard]] MIDGE_INLINE int32_t Apply(int32_t value) const {
    const int32_t shifted = WrappingShiftLeft(value, left);
    const int32_t product = Smmlar(shifted, fraction, shifted);
    return power == 0 ? product : Smmlsr(AddWrapping(product, product >> 31), power, 0);
  }

  int32_t left;
  int32_t fraction;
  int32_t power;  // 0 where there is no shift to the right.
};

}  // namespace midge::dsp
