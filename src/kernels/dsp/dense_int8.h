// The dense layer and the 1x1 convolution on int8, over a filter as the model stores it. Both take
// DenseInt8Params with no filter zero point, and matrix_operand's operands with a table of
// FastScale.
#pragma once

#include "kernels/call.h"
#include "kernels/dsp/threes.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

// Takes a range of outputs, and no scratch. It reads a row while it writes that row's outputs.
Outcome DenseInt8(Call& call);

// Takes its params and range ByThrees, a shape that CanMultiplyThree, and ColumnBytes(depth) of
// scratch. It reads a row before it writes that row's outputs. One scale for all units is in the
// table twice.
Outcome PointwiseInt8(Call& call);

}  // namespace midge::dsp
