// SOFTMAX of bytes with the Arm DSP extension.
#pragma once

#include "kernels/call.h"

namespace midge::dsp {

inline constexpr uint32_t kSoftmaxScratchBytes = 256 * sizeof(int32_t);

// Twin of portable::SoftmaxBytes, with a third operand: scratch for a table of exponentials, which
// may be absent.
Outcome SoftmaxBytes(Call& call);

}  // namespace midge::dsp
