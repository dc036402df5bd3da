// LSTMs. An integer one's recurrent matrices must suit CanSumRows, and no multiplier may be 0.
#pragma once

#include "kernels/dsp/row_sums.h"
#include "kernels/portable/lstm.h"

namespace midge::dsp {

// For the integer kernels: the gates, a matrix's sums, and a widened vector.
constexpr uint32_t LstmScratchBytes(const LstmShape& shape) {
  return 12 * shape.cells + WidenedBytes(Max(shape.depth, shape.cells));
}

// The table holds a word for each row of each matrix: its bias, if any, less its RowSurplus
// if the matrix suits CanSumRows.
Outcome LstmInt8(Call& call);

// The zero points must be 0, and every row's sum must fit 32 bits.
Outcome LstmInt16(Call& call);

// Scratch is as for its portable twin.
Outcome LstmFloat32(Call& call);

}  // namespace midge::dsp
