// Convolutions and dense layers of the wider types, one row and four units at a time. They take
// ProductParams, with any number of units.
#pragma once

#include "kernels/call.h"

namespace midge::helium {

// Each lane sums every fourth product, and subnormal values count as zero.
Outcome RowsFloat32(Call& call);
// 16x8 with sums of 64 bits, an int64 bias or none, and a table of Scale.
Outcome RowsInt16(Call& call);

}  // namespace midge::helium
