#pragma once

#include "kernels/dsp/row_sums.h"
#include "kernels/portable/svdf.h"

namespace midge::dsp {

// Each filter's feature, and the widened input.
constexpr uint32_t SvdfScratchBytes(const SvdfShape& shape) {
  return 4 * shape.units * shape.rank + WidenedBytes(shape.depth);
}

// The feature weights must suit CanSumRows, no multiplier may be 0, and a 16-bit state's zero point
// must be 0.
Outcome SvdfInt8(Call& call);

}  // namespace midge::dsp
