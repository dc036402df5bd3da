// Convolutions and dense layers of the wider types, one row and four units at a time. They take
// ProductParams.
#pragma once

#include "kernels/call.h"

namespace midge::helium {

// Each lane sums every fourth product, and subnormal values count as zero.
Outcome RowsFloat32(Call& call);
// 16x8 with sums of 64 bits, an int64 bias or none, and a table of Scale.
Outcome RowsInt16(Call& call);
// The same for four units or more, whose sums fit 32 bits. It takes CompactScales, with multipliers
// of 15 bits.
Outcome RowsSmallInt16(Call& call);

}  // namespace midge::helium
