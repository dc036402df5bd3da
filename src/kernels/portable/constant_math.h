// Arithmetic for tables that the compiler fills, so that they cost no set-up and no libm.
#pragma once

#include <stdint.h>

namespace midge::portable {

// e^x to about 14 digits, for x up to 32 in magnitude.
constexpr double ConstantExp(double x) {
  double sum = 1;
  for (int term = 16; term > 0; --term) sum = 1 + sum * (x / 64) / term;
  for (int squaring = 0; squaring < 6; ++squaring) sum *= sum;
  return sum;
}

// Halves round away from zero.
constexpr int32_t ConstantRound(double x) {
  return static_cast<int32_t>(x < 0 ? x - 0.5 : x + 0.5);
}

}  // namespace midge::portable
