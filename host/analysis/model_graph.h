// How a model's nodes and tensors are wired, as the file has them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/prepared_model.h"
#include "model/schema.h"

namespace midge::host {

// What kind of work an operator does.
enum class Family { kWeights, kPooling, kElementwise, kConversion, kLayout, kControl, kOther };

// The main graph or a subgraph. It points into the PreparedModel.
struct ModelGraph {
  struct Tensor {
    std::string_view name;
    std::string_view type;
    Extents shape;
    float scale = 0;  // The first, or zero if it is not quantised.
    int32_t zero_point = 0;
    size_t stored_bytes = 0;  // In the file, so only a constant has any.
  };

  struct Node {
    // Such as "CONV_2D+RELU".
    std::string Operation() const;

    size_t row = 0;  // Into ModelFacts::nodes.
    BuiltinCode code = {};
    std::string_view name;
    Family family = Family::kOther;
    std::string_view activation;  // The name of the operator that is fused into it, if any.
    std::vector<int32_t> inputs;  // Without the absent ones.
    std::vector<int32_t> outputs;
    std::vector<int32_t> called_subgraphs;
  };

  std::string_view name;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  std::vector<Node> nodes;
  std::map<int32_t, Tensor> tensors;  // Those that the lists above name.
};

// The main graph and each subgraph that it reaches, by index.
std::map<int32_t, ModelGraph> ReadModelGraphs(const PreparedModel& model);
// For a model that set-up may have refused. `file` is aligned to 4 bytes.
std::map<int32_t, ModelGraph> ReadModelGraphs(std::string_view file,
                                              const std::vector<NodeFacts>& nodes);

}  // namespace midge::host
