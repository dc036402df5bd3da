// Pooling. Padding is left out of a window, and some tap of each must lie inside the image. Each
// kernel writes a pixel while it still reads that pixel's window.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "kernels/spatial_params.h"

namespace midge::portable {

// These take PoolParams<int32_t>.
Outcome AveragePoolInt8(Call& call);
Outcome AveragePoolUint8(Call& call);
Outcome AveragePoolInt16(Call& call);
Outcome MaxPoolInt8(Call& call);
Outcome MaxPoolUint8(Call& call);
Outcome MaxPoolInt16(Call& call);

// These take PoolParams<float>.
Outcome AveragePoolFloat32(Call& call);
Outcome MaxPoolFloat32(Call& call);
Outcome L2PoolFloat32(Call& call);

// Halves round away from zero.
MIDGE_INLINE int32_t RoundedAverage(int32_t sum, int32_t count) {
  return WrappingAdd(sum, sum > 0 ? count / 2 : -(count / 2)) / count;
}

}  // namespace midge::portable
