// Convolution and the dense layer on int8. Their operands are matrix_operand's, up to kScales,
// which is a table of Scale.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"

namespace midge::portable {

// Takes ConvInt8Params, and a range of output pixels.
Outcome ConvInt8(Call& call);

// Takes DenseInt8Params, and a range of outputs.
Outcome DenseInt8(Call& call);

}  // namespace midge::portable
