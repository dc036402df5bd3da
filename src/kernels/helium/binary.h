// Quantised ADD and MUL. Params and operands are the portable kernels', to which these pass a layer
// of unusual scales.
#pragma once

#include "kernels/call.h"

namespace midge::helium {

Outcome AddInt8(Call& call);
Outcome AddInt16(Call& call);
Outcome MulInt8(Call& call);

}  // namespace midge::helium
