// The layers and kernels for which Helium has its own code.
#pragma once

#include "ops/declining_rules.h"

namespace midge::helium {

struct Rules : DecliningRules {};

}  // namespace midge::helium
