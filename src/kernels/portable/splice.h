// Moves rows in and out of the windows of a streamed chain of layers.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct SpliceParams {
  uint32_t skipped_bytes;
  uint32_t kept_bytes;
  uint32_t appended_bytes;
};

// Operands: output, a source to keep a part of, and a source to append (may be absent). The output
// may overlap the first source if it starts no later.
Outcome Splice(Call& call);

}  // namespace midge::portable
