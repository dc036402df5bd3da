// Transposes each matrix of a batch.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

struct SwapMatrixAxesParams {
  uint32_t matrices;
  uint32_t rows;  // Of the source.
  uint32_t columns;
  uint32_t element_bytes;  // 1, 2, or 4 for floats.
};

void SwapAxesOf(const SwapMatrixAxesParams& params, const void* from, void* to);

// Operands: source, destination.
Outcome SwapMatrixAxes(Call& call);

}  // namespace midge::portable
