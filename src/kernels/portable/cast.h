// Conversions between plain types. All take the operands: input, output.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/integers.h"

namespace midge::portable {

struct CastParams {
  Integer input_type;
  Integer output_type;
  uint16_t unused;
};

Outcome CastIntegers(Call& call);
Outcome CastToFloat32(Call& call);
// Rounds towards zero. Out of range, it gives what x86-64 does, on every core.
Outcome CastFromFloat32(Call& call);

// No params.
Outcome WidenFloat16(Call& call);
Outcome LogicalNot(Call& call);

}  // namespace midge::portable
