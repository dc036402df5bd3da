// The dense layer on one row of int8, over a filter that was packed ahead of time.
//
// It uses Winograd's inner product: x0 w0 + x1 w1 = (x1 + w0)(x0 + w1) - x0 x1 - w0 w1. SXTAB16
// does each addition while it unpacks the weights, so four products take three instructions. The
// sum of x0 x1 serves every unit, and that of w0 w1 is in the bias.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

// The filter is a run of blocks of four units, of which the last ends at the last unit. A block is
// the four biases, then each unit's word for each word of the input. The input's last four values
// come first, with weights of 0 for those that the other words cover.
inline constexpr uint32_t kDenseBlockUnits = 4;
constexpr uint32_t PackedDenseWords(uint32_t depth) { return (depth + 3) / 4; }

// Takes DenseInt8Params with at least 4 of both depth and units, and a range of blocks.
// Operands: input, output, packed filter, table of FastScale.
Outcome PackedDenseInt8(Call& call);

}  // namespace midge::dsp
