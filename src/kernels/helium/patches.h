// Copies the values under a convolution's windows into rows, as a dense layer would have them.
#pragma once

#include <stdint.h>

#include "kernels/helium/window_runs.h"

namespace midge::helium {

// Passes the next `count` windows. Each byte of padding becomes `padding`.
void GatherPatches(WindowRuns& runs, uint32_t count, int32_t padding, uint8_t* patches);

// `bytes` is at least 1.
void Fill(void* to, int32_t byte, uint32_t bytes);

}  // namespace midge::helium
