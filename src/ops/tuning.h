// Which forms get their DSP kernels.
#pragma once

#include "kernels/small_build.h"
#include "ops/node.h"

namespace midge {

// For the kernels that a small build does without.
MIDGE_INLINE bool HasDspExtras(const Node& node) { return !kSmallBuild && node.target().has_dsp(); }

}  // namespace midge
