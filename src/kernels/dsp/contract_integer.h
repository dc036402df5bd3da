// The kernels of kernels/portable/contract.h that have 8-bit weights, for the DSP extension.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/dsp/fast_scale.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/contraction.h"

namespace midge::dsp {

// Sets the tile for these kernels, and returns the bytes of scratch that they need: under
// 3.5 KB for any layer.
uint32_t ChooseTile(ContractionParams& params);

// An entry of their table of scales. The scale must fit.
FastScale MakeTableScale(Scale scale, Sums sums);

Outcome ContractInt8(Call& call);
Outcome ContractUint8(Call& call);
// The zero points of input and filter must be 0 for these two.
Outcome ContractInt16x8(Call& call);
Outcome ContractHybrid(Call& call);

}  // namespace midge::dsp
