// Pooling of int8, four channels at a time. Params, operands and overlap are the portable kernels'.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::dsp {

inline constexpr uint32_t kMinPoolChannels = 4;

Outcome AveragePoolInt8(Call& call);
Outcome MaxPoolInt8(Call& call);

}  // namespace midge::dsp
