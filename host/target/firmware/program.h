// A model as the firmwares of `midge run` and `midge bench` drive it. Each mode has its own
// definitions of these functions; midge/midge.h describes the calls that they mirror.
#pragma once

#include "midge/damage.h"
#include "midge/midge.h"

namespace program {

// The caller fills in all of the configuration but its resolver.
midge_status SetUp(midge_config& config);
midge_status Invoke();
midge_status InvokeObserved(const midge_observer& observer);
midge_model Model();

// The data is null past the last one.
midge_tensor Input(size_t index);
midge_tensor Output(size_t index);

// Only a checked program defines these.
__attribute__((weak)) midge_status FindUnwritten();
__attribute__((weak)) midge_damage Damage();

}  // namespace program
