// HARD_SWISH of int8 with the Arm DSP extension.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/activations.h"

namespace midge::dsp {

// True of every input whose range is wider than about 3, with an output scale near its own.
constexpr bool CanHardSwish(const portable::HardSwishParams& params) {
  return params.flip == 0 && params.gate.shift > 0 && params.output.shift < 0 &&
         params.output.shift > -16;
}

// Twin of portable::HardSwishBytes.
Outcome HardSwishInt8(Call& call);

}  // namespace midge::dsp
