// Scales each row to a length of 1. Operands: input, output. These may work in place.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

struct L2NormalizeParams {
  uint32_t count;
  uint32_t depth;  // Of a row.
  int32_t input_zero_point;
};

// The output has a scale of 1/128, and the middle of its type as its zero point.
Outcome L2NormalizeInt8(Call& call);
Outcome L2NormalizeUint8(Call& call);

Outcome L2NormalizeFloat32(Call& call);

}  // namespace midge::portable
