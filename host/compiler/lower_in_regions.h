#pragma once

#include <memory>
#include <vector>

#include "compiler/lowered.h"

namespace midge::host {

// A plan for regions of these sizes. They have no memory, so it cannot run.
std::unique_ptr<Lowered> LowerInRegions(std::string_view file, LoweringOptions options,
                                        const std::vector<size_t>& sizes);

}  // namespace midge::host
