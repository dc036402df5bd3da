// Padding with one value.
#pragma once

#include "kernels/portable/strided_copy.h"

namespace midge::portable {

struct PadParams {
  uint32_t output_bytes;
  uint32_t pattern;  // The value, repeated to fill a word.
  StridedCopy copy;
};

// Copies in order and only then fills, so the input may lie at the end of the output.
// Operands: input, output.
Outcome Pad(Call& call);

}  // namespace midge::portable
