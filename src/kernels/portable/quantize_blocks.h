// Rounds float activations to 16 bits, so that int8 weights can multiply them as integers.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

struct QuantizeBlocksParams {
  uint32_t blocks;
  uint32_t block_size;
};

// Operands: the floats, their int16 values, and a float scale for each block. A block that holds an
// infinity or a NaN gets zeros and a scale that is not finite, so every result from it is a NaN.
Outcome QuantizeBlocks(Call& call);

}  // namespace midge::portable
