// Float arithmetic on two inputs that broadcast.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// The fused activation's range. With none it is that of finite floats, as in TFLM.
struct FloatBinaryParams {
  float min;
  float max;
};

// Params: Broadcasting<FloatBinaryParams>. Operands: first, second, output.
Outcome AddFloat32(Call& call);
Outcome SubFloat32(Call& call);
Outcome MulFloat32(Call& call);
Outcome DivFloat32(Call& call);

// Params: Walk. Operands: first, second, output.
Outcome MaximumFloat32(Call& call);
Outcome MinimumFloat32(Call& call);
Outcome SquaredDifferenceFloat32(Call& call);
Outcome PreluFloat32(Call& call);
Outcome FloorDivFloat32(Call& call);
Outcome FloorModFloat32(Call& call);
Outcome PowFloat32(Call& call);

}  // namespace midge::portable
