// Runs a model so that the result of every layer of its main graph can be seen.
#pragma once

#include <map>
#include <vector>

#include "analysis/model_graph.h"
#include "compare/values.h"
#include "run/device_program.h"
#include "run/feed.h"

namespace midge::host {

// One side of a comparison.
struct Contender {
  PreparedModel& model;
  const Platform& platform;
  DeviceOptions device;
};

struct LayerRun {
  ModelGraph graph;
  // By tensor: the inputs, and all that depends on them or on the model's state.
  std::map<int32_t, Values> tensors;
  // From a run of the model as it is, with its overlaps and the compiler's passes.
  std::vector<Values> outputs;
};

LayerRun RunLayers(const Contender& contender, const Feed& feed);

}  // namespace midge::host
