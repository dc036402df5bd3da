// Set-up for a model that was compiled with --checked.
#pragma once

#include "runtime/attach.h"

namespace midge {

// As those of attach.h. The checker comes first in the state's memory.
midge_status AttachChecked(midge_interpreter& interpreter, const PlanHeader& plan,
                           const void* weights, Memory arena, const Memory* state = nullptr);
midge_status AttachCheckedOnce(midge_interpreter& interpreter, const PlanHeader& plan,
                               const void* weights, Memory arena);

}  // namespace midge
