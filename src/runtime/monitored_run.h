// The invoke that tells monitors of each moment, and that can pause. Only a firmware that attaches
// a monitor or gives a budget links it. midge/midge.h documents the calls that these serve.
#pragma once

#include "runtime/invoke.h"
#include "runtime/layout.h"

namespace midge {

midge_status AttachMonitor(midge_interpreter& interpreter, midge_monitor& monitor);
midge_status InvokeFor(midge_interpreter& interpreter, midge_run& run, uint32_t cycles);
midge_status Cancel(midge_interpreter& interpreter, midge_run& run);

// Their instance is a midge_interpreter.
extern const midge_model_calls kModelCalls;

}  // namespace midge
