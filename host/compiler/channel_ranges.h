// Proves, from the weights, which values each channel of an int8 tensor can take.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/graph.h"
#include "ops/quantization.h"

namespace midge::host {

// An int8 convolution (no groups), depthwise convolution (no multiplier) or dense layer, whose
// weights are known.
struct WeightedLayer {
  static std::optional<WeightedLayer> Of(const Graph& graph, const GraphNode& node);

  // The place in `weights` of a unit's i-th, and the input's column (its last axis) that it reads.
  size_t WeightAt(size_t unit, size_t i) const {
    return depthwise ? i * units + unit : unit * depth + i;
  }
  size_t ColumnAt(size_t unit, size_t i) const { return depthwise ? unit : i % columns; }

  bool depthwise;
  bool padded;
  size_t units;
  size_t depth;  // Weights in a unit.
  size_t columns;
  std::vector<int8_t> weights;
  std::vector<int32_t> bias;
};

struct ChannelRanges {
  explicit ChannelRanges(const Graph& graph);

  // For each index of a tensor's last axis.
  std::vector<Range<int32_t>> Of(const GraphTensor& tensor, TensorId id) const;

  std::map<TensorId, std::vector<Range<int32_t>>> known;
  // For a weighted layer's output and unit whose value never changes: a sum that gives that value.
  std::map<std::pair<TensorId, size_t>, int32_t> constant_sums;
};

}  // namespace midge::host
