// Transposes bytes in blocks of 4 by 4, a word at a time.
#pragma once

#include "kernels/call.h"

namespace midge::dsp {

// Params: a portable::StridedCopy of single bytes, whose rows are neighbours in the destination,
// and whose next axis has neighbours in the source. Both count at least 4.
// Operands: source, destination.
Outcome TransposeBytes(Call& call);

}  // namespace midge::dsp
