// Bilinear resizing of int8, four channels at a time. Params and operands are the portable
// kernel's.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::dsp {

// Whether whole words cover a pixel with little left over.
constexpr bool ResizesByWords(uint32_t channels) { return channels >= 7 || channels == 4; }

Outcome ResizeBilinearInt8(Call& call);

}  // namespace midge::dsp
