// An int8 dense layer, one row and four units at a time, with no scratch.
#pragma once

#include "kernels/call.h"

namespace midge::helium {

// Takes ProductParams with at least four units, rows that lie in the input, and CompactScales. The
// range counts blocks of four units, through all the rows. An input zero point of 0 is the fastest.
Outcome DenseInt8(Call& call);

}  // namespace midge::helium
