// The layers and kernels for which RV32 has its own code.
#pragma once

#include "ops/declining_rules.h"

namespace midge::rv32 {

struct Rules : DecliningRules {};

}  // namespace midge::rv32
