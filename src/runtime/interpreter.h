// The interpreter as the project's own layers use it; midge/midge.h is its public face.
#pragma once

#include "midge/midge.h"
#include "ops/plan_layout.h"
#include "ops/settings.h"
#include "ops/tensor.h"
#include "runtime/invoke.h"

namespace midge {

// midge_setup, with settings. With a too-small arena, even an empty one, it measures: so a host
// tool doubles the arena until the need is exact, and learns the size for any target.
midge_status Setup(midge_interpreter& interpreter, const midge_config& config,
                   const Settings& settings);

// The same for a caller that has entered the interpreter.
midge_status SetupAndLeave(midge_interpreter& interpreter, const midge_config& config,
                           const Settings& settings);

}  // namespace midge
