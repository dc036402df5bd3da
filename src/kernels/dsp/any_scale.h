// FastScale's requantisation for scales of any size, and with no clamp.
#pragma once

#include "kernels/dsp/simd.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {

class AnyScale {
 public:
  // The multiplier must be above 0.
  MIDGE_INLINE explicit AnyScale(Scale scale)
      : left_(Max<int32_t>(scale.shift, 0)),
        fraction_(Signed(Bits(scale.multiplier) << 1)),
        power_(scale.shift < 0 ? Signed(0 - (1U << (32 + scale.shift))) : 0) {}

  [[nodiscard]] MIDGE_INLINE int32_t Apply(int32_t value) const {
    const int32_t shifted = WrappingShiftLeft(value, left_);
    const int32_t product = Smmlar(shifted, fraction_, shifted);
    return power_ == 0 ? product : Smmlsr(AddWrapping(product, product >> 31), power_, 0);
  }

 private:
  int32_t left_;
  int32_t fraction_;
  int32_t power_;
};

}  // namespace midge::dsp
