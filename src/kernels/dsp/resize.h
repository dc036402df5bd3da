// Bilinear resizing of int8, four channels at a time. Params and operands are the portable
// kernel's.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::dsp {

inline constexpr uint32_t kMinResizeChannels = 4;

Outcome ResizeBilinearInt8(Call& call);

}  // namespace midge::dsp
