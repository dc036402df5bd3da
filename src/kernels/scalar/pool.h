// Pooling on int8 for cores without SIMD. Params and operands are those of the portable twins.
#pragma once

#include "kernels/call.h"

namespace midge::scalar {

Outcome AveragePoolInt8(Call& call);
Outcome MaxPoolInt8(Call& call);

}  // namespace midge::scalar
