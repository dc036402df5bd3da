// Conversions to int8 and int16 with the Arm DSP extension. Params and operands are those of
// their portable twins.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {

// A 17-bit value must survive the left shift, and one more.
constexpr bool CanRequantize(Scale scale) { return scale.multiplier > 0 && scale.shift <= 13; }

// Twins of portable::Rescale, for one scale on both sides of zero.
Outcome RequantizeInt8(Call& call);
Outcome RequantizeInt8ToInt16(Call& call);
Outcome RequantizeInt16ToInt8(Call& call);
Outcome RequantizeInt16(Call& call);

// These multiply by the scale's reciprocal, which must be a normal float with room to spare.
constexpr bool CanQuantize(float scale) { return scale > 1e-30F && scale < 1e30F; }

// Twins of portable::Quantize.
Outcome QuantizeInt8(Call& call);
Outcome QuantizeInt16(Call& call);

}  // namespace midge::dsp
