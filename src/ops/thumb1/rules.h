// The layers and kernels for which Thumb-1 has its own code.
#pragma once

#include "ops/declining_rules.h"

namespace midge::thumb1 {

struct Rules : DecliningRules {};

}  // namespace midge::thumb1
