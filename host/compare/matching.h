// Finds which tensors of two models stand for the same thing.
#pragma once

#include <map>
#include <vector>

#include "compare/layer_run.h"

namespace midge::host {

// For each of the second list's ports, the first's: by name if both have the same distinct names,
// because converters shuffle them, and else by position.
std::vector<size_t> MatchPorts(const std::vector<PortFacts>& first,
                               const std::vector<PortFacts>& second);

// From the second model's tensors to the first's, for those that have a counterpart. `inputs` is
// what MatchPorts gave for the models' inputs.
std::map<int32_t, int32_t> MatchLayers(const LayerRun& first, const LayerRun& second,
                                       const std::vector<size_t>& inputs);

}  // namespace midge::host
