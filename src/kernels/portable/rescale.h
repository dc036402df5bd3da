// Maps between integers that are linear on each side of zero: QUANTIZE, the RELUs, ABS and NEG.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/integers.h"

namespace midge::portable {

struct RescaleParams {
  Scale scale;
  Scale negative_scale;  // For inputs below their zero point.
  int32_t input_zero_point;
  int32_t output_zero_point;
  int16_t min;  // An int32 output is not clamped.
  int16_t max;
  Integer input_type;
  Integer output_type;
  int16_t negative_sign;  // Multiplies what negative_scale gives: 1 or -1.
};

// Operands: those of Map.
Outcome Rescale(Call& call);
// Between int8 and uint8 of the same real values. No params. Operands: input, output.
Outcome FlipSignBits(Call& call);

struct SignParams {
  Integer type;
  uint8_t only_negatives;  // ABS, not NEG.
  uint16_t unused;
};

// On plain integers; the least one stays as it is. Operands: input, output.
Outcome Negate(Call& call);

}  // namespace midge::portable
