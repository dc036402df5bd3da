// ADD on int8 for cores without SIMD.
#pragma once

#include "kernels/call.h"

namespace midge::scalar {

// The params and operands are portable::AddInt8's. The input of the larger scale comes first.
Outcome AddInt8(Call& call);

}  // namespace midge::scalar
