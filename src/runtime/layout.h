#pragma once

#include "midge/midge.h"

namespace midge {

// All zeros if the interpreter is not set up.
midge_layout LayoutOf(const midge_interpreter& interpreter);

}  // namespace midge
