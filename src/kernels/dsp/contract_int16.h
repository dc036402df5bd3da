// portable::ContractInt16 for the DSP extension.
#pragma once

#include "kernels/call.h"

namespace midge::dsp {

// For matrix products with one Scale, and with no bias, zero point or activation. It needs no
// scratch.
Outcome ContractInt16(Call& call);

}  // namespace midge::dsp
