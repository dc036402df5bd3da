// Quantised activations that are curves.
//
// Those on bytes work in int8. A uint8 is an int8 with its top bit flipped, so `flip` is 0x80 for
// uint8, and zero points are given as int8.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/integers.h"
#include "kernels/portable/sigmoid_int16.h"

namespace midge::portable {

struct SigmoidBytesParams {
  // `step` is the sigmoid's argument for one step of the input, times this.
  static constexpr float kStepUnit = 24 << 21;

  Scale scale;  // To Q4.27.
  int32_t step;
  uint16_t radius;  // Inputs this far from the zero point saturate.
  int8_t zero_point;
  uint8_t flip;
};

// Operands: those of Map.
Outcome LogisticBytes(Call& call);
Outcome TanhBytes(Call& call);

struct SigmoidInt16Params {
  SigmoidScale scale;
};

// Operands: input, output.
Outcome LogisticInt16(Call& call);
Outcome TanhInt16(Call& call);

// The real number multiplier * 2^(shift - 15).
struct Scale16 {
  int16_t multiplier;
  int16_t shift;
};

struct HardSwishParams {
  // Both apply to an input shifted left by 7. The gate runs from -1 to 1 as x runs from -3 to 3.
  Scale16 gate;
  Scale16 output;  // Its shift is at most 0.
  int8_t input_zero_point;
  int8_t output_zero_point;
  uint16_t flip;
};

// Operands: those of Map.
Outcome HardSwishBytes(Call& call);

struct RsqrtParams {
  Scale scale;  // Applies to a result in Q11.20.
  int16_t input_zero_point;
  int16_t output_zero_point;
  int16_t max;
  Integer type;
  uint8_t unused;
};

// Operands: those of Map. An input below its zero point counts as the zero point.
Outcome Rsqrt(Call& call);
// Fails on such an input. Params: RsqrtParams. Operands: input.
Outcome CheckRsqrtInput(Call& call);

}  // namespace midge::portable
