// A layer's output scale in integer arithmetic, which spares a core with no double-precision unit
// 2 KB of library code and some hundreds of cycles for each channel.
#pragma once

#include "kernels/fixed_point.h"

namespace midge {

// ScaleOf(double{a} * b / divisor), bit for bit. None is negative, and the divisor is above 0.
Scale ScaleOfRatio(float a, float b, float divisor);

}  // namespace midge
