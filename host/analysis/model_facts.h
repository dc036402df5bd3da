// What a set-up found out about a model, as plain values that need none of the runtime's headers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/operator_list.h"
#include "formats/array.h"

namespace midge::host {

// An input or output of the model.
struct PortFacts {
  std::string name;
  Dtype dtype;
  Extents shape;
  size_t bytes = 0;
  float scale = 0;  // Zero if it is not quantised.
  int32_t zero_point = 0;
};

struct NodeFacts {
  int32_t subgraph = 0;
  int32_t index = 0;
  std::string name;
  std::vector<Extents> input_shapes;
  std::vector<Extents> output_shapes;
};

struct StepFacts {
  static constexpr size_t kNoNode = SIZE_MAX;

  size_t node = kNoNode;  // Into ModelFacts::nodes.
  std::string kernel;
  uint64_t macs = 0;
  uint32_t time = 0;  // As BufferFacts counts it.
};

// A piece of the activations.
struct BufferFacts {
  size_t offset = 0;
  size_t bytes = 0;
  // The places in the order of all nodes, from 1, between which it lives.
  uint32_t first_time = 0;
  uint32_t last_time = 0;
  std::string use;
};

// These add up to the arena.
struct ArenaParts {
  size_t activations = 0;
  size_t state = 0;
  size_t tables = 0;
  size_t steps = 0;
  size_t other = 0;  // Headers, kernel addresses, padding, and what only set-up needs.
};

struct ModelFacts {
  std::vector<PortFacts> inputs;
  std::vector<PortFacts> outputs;
  std::vector<NodeFacts> nodes;
  std::vector<StepFacts> steps;   // By midge_step's index.
  std::vector<ListedForm> forms;  // What a firmware must link, in the list's order.
  std::vector<BufferFacts> buffers;
  size_t arena_bytes = 0;
  ArenaParts arena_parts;
};

}  // namespace midge::host
