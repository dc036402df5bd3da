// Transposes bytes in blocks of 4 by 4, a word at a time.
#pragma once

#include "kernels/call.h"

namespace midge::dsp {

// Params: a portable::StridedCopy of single bytes. Of its next two axes, which both count at least
// 4, one has a stride of 1 in the source and the other in the destination. The longer goes first.
// Operands: source, destination.
Outcome TransposeBytes(Call& call);

}  // namespace midge::dsp
