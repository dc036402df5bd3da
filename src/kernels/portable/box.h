// Moves whose geometry lies in tensors, and so may change from one invoke to the next. Each relates
// an inner array to an outer one of the same rank, and checks the geometry before it writes.
//
// Operands: outer, inner, and the one or two tensors of indices that each kernel names.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct BoxParams {
  static constexpr uint32_t kMaxRank = 6;

  uint8_t rank;
  uint8_t element_bytes;
  uint8_t index_bytes;
  uint8_t mode;  // Each kernel has its own.
  int32_t outer[kMaxRank];
  int32_t inner[kMaxRank];
};

// Outer to inner; begin, size. In mode 1 the inner tensor is varying.
Outcome Slice(Call& call);

// Inner into outer; begin, which is clamped.
Outcome UpdateSlice(Call& call);

// Inner to outer; paddings. The mode is 1 if a reflection skips the element at the edge.
Outcome MirrorPad(Call& call);

// Outer to inner; axes, as many as the mode.
Outcome Reverse(Call& call);

// The outer array, with margins, is cut into blocks, and the inner one has a batch for each place
// in a block; block sizes, margins. Mode 1 is outer to inner, and leaves the margins unwritten.
Outcome ShuffleBlocks(Call& call);

}  // namespace midge::portable
