// The integer kernels of kernels/portable/contract.h, for the DSP extension.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/dsp/fast_scale.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/contraction.h"

namespace midge::dsp {

// Sets the tile for the next four kernels, and returns the bytes of scratch that they need: under
// 3.5 KB for any layer.
uint32_t ChooseTile(ContractionParams& params);

// An entry of their table of scales. The scale must fit.
FastScale MakeTableScale(Scale scale, Sums sums);

Outcome ContractInt8(Call& call);
Outcome ContractUint8(Call& call);
// The zero points of input and filter must be 0 for these three.
Outcome ContractInt16x8(Call& call);
Outcome ContractHybrid(Call& call);
// For rows and batches only. It needs no scratch, and takes a table of Scale.
Outcome ContractInt16(Call& call);

}  // namespace midge::dsp
