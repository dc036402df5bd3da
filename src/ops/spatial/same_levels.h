// The check of operators that pick or average stored values without rescaling them.
#pragma once

#include "ops/node.h"

namespace midge {

// The output has the input's type and, if that is of 8 or 16 bits, its quantisation.
bool RequireSameLevels(Node& node, const Tensor& input, const Tensor& output);

}  // namespace midge
