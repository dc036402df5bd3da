// Widens packed int4 values, two to a byte with the first in the low bits, to int8.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct UnpackInt4Params {
  uint32_t count;
};

// Operands: packed values, output.
Outcome UnpackInt4(Call& call);

}  // namespace midge::portable
