// The stack that a compiled model's calls need, without a cross-compiler to ask: `midge stack` has
// proved each kernel's need beforehand.
#pragma once

#include <cstddef>

#include "compiler/image.h"

namespace midge::host {

// Of init, invoke and reset. Code for the host may be built for any core, so it gets the most.
size_t StackNeed(const Image& image);

// Of any call, with slices, observers or monitors.
size_t MonitoredStackNeed(const Image& image);

}  // namespace midge::host
