// The layers and kernels for which the host's SIMD has its own code.
#pragma once

#include "ops/declining_rules.h"

namespace midge::host_simd {

struct Rules : DecliningRules {};

}  // namespace midge::host_simd
