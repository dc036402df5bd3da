// portable::ContractFloat32 for the scalar floating-point unit. It needs no scratch.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::dsp {

inline constexpr uint32_t kFloatTile = 3;

Outcome ContractFloat32(Call& call);

}  // namespace midge::dsp
