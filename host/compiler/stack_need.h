#pragma once

#include <cstddef>

#include "compiler/image.h"

namespace midge::host {

// The stack that suffices for a compiled model's calls, without a cross-compiler to ask. The tests
// hold it against the painted stack of every model that they run compiled on an emulated core.
size_t StackNeed(const Image& image);

}  // namespace midge::host
