// FULLY_CONNECTED on int8 for cores without SIMD.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"

namespace midge::scalar {

// Params: DenseInt8Params, with no zero point to the filter. Operands: matrix_operand's, where the
// scales are Factors, and no scratch. The range is of outputs.
Outcome DenseInt8(Call& call);

}  // namespace midge::scalar
