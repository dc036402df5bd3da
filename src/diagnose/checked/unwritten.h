#pragma once

#include "midge/midge.h"

namespace midge {

// midge/checked.h documents it.
midge_status FindUnwritten(midge_interpreter& interpreter);

}  // namespace midge
