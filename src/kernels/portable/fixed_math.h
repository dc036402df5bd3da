// Fixed-point exp, log, reciprocal and inverse square root. Every step rounds as in TFLM's
// reference kernels, so none may be reordered. Qm.n has m integer and n fraction bits.
#pragma once

#include <stdint.h>

#include "kernels/fixed_point.h"
#include "kernels/portable/constant_math.h"

namespace midge::portable {

// `value` is not 0.
MIDGE_INLINE int32_t LeadingZeros(uint32_t value) {
#if defined(__GNUC__)
  return __builtin_clz(value);
#else
  int32_t zeros = 0;
  for (; value >> 31 == 0; value <<= 1) ++zeros;
  return zeros;
#endif
}

constexpr int32_t Q31(double real) { return ConstantRound(real * 2147483648.0); }

// e^-(1/4), e^-(1/2) and so on up to e^-16, in Q0.31.
inline constexpr int32_t kExpOfPowers[] = {
    Q31(ConstantExp(-0.25)), Q31(ConstantExp(-0.5)), Q31(ConstantExp(-1)), Q31(ConstantExp(-2)),
    Q31(ConstantExp(-4)),    Q31(ConstantExp(-8)),   Q31(ConstantExp(-16))};
inline constexpr int32_t kExpOfEighth = Q31(ConstantExp(-0.125));
inline constexpr int32_t kOneThird = Q31(1.0 / 3);

// e^x in Q0.31, for x <= 0 with this many fraction bits: 26 or 27.
int32_t ExpOfNegative(int32_t x, int32_t fraction_bits);

// From Q4.27 to Q0.31; `x` is not INT32_MIN.
int32_t SigmoidQ31(int32_t x);
int32_t TanhQ31(int32_t x);

// 1 / m in Q0.31, where m is `value` shifted to lie from 1 to 2. `value` is not 0.
int32_t ReciprocalOfMantissa(uint32_t value);

// ln x in Q5.26, for x >= 1 in Q12.19.
int32_t LogOfAtLeastOne(int32_t x);

// 1 / sqrt(value), for value >= 0; that of 0 is taken as 1. The shift is at most 0, and the
// multiplier may be below 2^30.
Scale InverseSquareRoot(int32_t value);

}  // namespace midge::portable
