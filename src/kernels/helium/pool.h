// Pooling, MEAN and SUM of int8. Params, operands and overlap are the portable kernels', to which
// these pass a layer of an unusual shape.
#pragma once

#include "kernels/call.h"

namespace midge::helium {

Outcome AveragePoolInt8(Call& call);
Outcome MaxPoolInt8(Call& call);
Outcome QuantizedSumInt8(Call& call);

}  // namespace midge::helium
