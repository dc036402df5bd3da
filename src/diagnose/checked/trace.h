#pragma once

#include "midge/damage.h"
#include "midge/midge.h"

namespace midge {

// midge/checked.h documents it, and docs/checked-mode.md its format.
midge_status Trace(midge_interpreter& interpreter, midge_print_line print, void* context);

}  // namespace midge
