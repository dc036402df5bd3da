// Tensors of indices and sizes, which may be int32 or int64.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct Indices {
  // Saturates, which keeps every index that is out of range so.
  int32_t operator[](uint32_t index) const;

  const int32_t* words;
  uint32_t element_bytes;
};

struct ExpectSizeParams {
  uint32_t index_bytes;
  uint32_t position;
  int32_t size;
};

// Fails unless the element at `position` is `size` or -1. Operands: sizes.
Outcome ExpectSize(Call& call);

struct BroadcastShapesParams {
  uint8_t index_bytes;
  uint8_t ranks[2];
  uint8_t result_rank;
};

// The shape that two others broadcast to. Operands: first, second, result.
Outcome BroadcastShapes(Call& call);

}  // namespace midge::portable
