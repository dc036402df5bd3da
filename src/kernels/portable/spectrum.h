// The steps just before and after a fixed-point FFT.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct SignalWindowParams {
  uint32_t rows;
  uint32_t size;
  uint32_t shift;
};

// May work in place. The second input is the weights.
Outcome SignalWindow(Call& call);

struct FftAutoScaleParams {
  uint32_t count;
};

// Shifts the samples left as far as the largest allows, perhaps in place.
// The second output is the shift.
Outcome FftAutoScale(Call& call);

struct EnergyParams {
  uint32_t bins;  // In the output.
  uint32_t start;
  uint32_t end;
};

// The squared magnitudes of bins [start, end), and 0 for the others.
Outcome Energy(Call& call);

}  // namespace midge::portable
