// The host's vector kernels. Each takes the params and operands of the portable kernel of the same
// name and gives the same bits. Their working memory is on the heap, so no plan changes.
#pragma once

#include "kernels/call.h"

namespace midge::simd {

Outcome ConvInt8(Call& call);
Outcome DenseInt8(Call& call);
Outcome DepthwiseInt8(Call& call);

}  // namespace midge::simd
