// Arithmetic on two quantised inputs that broadcast.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::portable {

struct QuantizedBinaryParams {
  // Sums and differences: each input's, applied after `headroom`. PRELU: [0] is for inputs >= 0.
  Scale input_scales[2];
  Scale output_scale;
  int16_t zero_points[2];
  int16_t output_zero_point;
  int16_t min;
  int16_t max;
  int8_t headroom;     // The left shift that keeps a sum's fraction.
  int8_t second_sign;  // -1 to subtract, or 1.
};

inline constexpr int8_t kSumHeadroom8 = 20;
inline constexpr int8_t kSumHeadroom16 = 15;

// Params: Broadcasting<QuantizedBinaryParams>. Operands: first, second, output.
Outcome AddInt8(Call& call);
Outcome AddUint8(Call& call);
Outcome AddInt16(Call& call);
Outcome MulInt8(Call& call);
Outcome MulUint8(Call& call);
Outcome MulInt16(Call& call);
Outcome DivInt8(Call& call);
Outcome DivUint8(Call& call);
Outcome SquaredDifferenceInt8(Call& call);
Outcome SquaredDifferenceInt16(Call& call);
Outcome PreluInt8(Call& call);
Outcome PreluUint8(Call& call);
Outcome PreluInt16(Call& call);  // Alpha is int8.

}  // namespace midge::portable
