// Float functions of each element. All take the operands: input, output.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// No params.
Outcome AbsFloat32(Call& call);
Outcome NegFloat32(Call& call);
Outcome SquareFloat32(Call& call);
Outcome SqrtFloat32(Call& call);
Outcome RsqrtFloat32(Call& call);
Outcome CeilFloat32(Call& call);
Outcome FloorFloat32(Call& call);
Outcome RoundFloat32(Call& call);
Outcome SinFloat32(Call& call);
Outcome CosFloat32(Call& call);
Outcome LogFloat32(Call& call);
Outcome ExpFloat32(Call& call);
Outcome EluFloat32(Call& call);
Outcome GeluFloat32(Call& call);
Outcome ApproximateGeluFloat32(Call& call);
Outcome HardSwishFloat32(Call& call);
Outcome LogisticFloat32(Call& call);
Outcome TanhFloat32(Call& call);

struct ReluParams {
  float min;
  float max;
};

Outcome ReluFloat32(Call& call);

struct LeakyReluParams {
  float alpha;
};

Outcome LeakyReluFloat32(Call& call);

}  // namespace midge::portable
