// Convolutions and dense layers, two rows and four units at a time. They take ProductParams, and
// in place of the bias and the scales, ProductBlocks as kBias.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::helium {

// The loop loads a vector ahead, which must stay inside the rows of its four units.
inline constexpr uint32_t kMinPairDepth = 8;

Outcome PairsInt8(Call& call);
// For a range that starts at the zero point or above, where no negative half shows.
Outcome PairsRectifiedInt8(Call& call);
// 16x8 whose sums wrap at 32 bits and are rounded twice.
Outcome PairsNarrowInt16(Call& call);
// 16x8 that is rounded once, with multipliers of 15 bits. Each sum must fit 32 bits.
Outcome PairsWideInt16(Call& call);

}  // namespace midge::helium
