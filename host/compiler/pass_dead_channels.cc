// A group is a set of tensors whose channels line up: convolutions and dense layers write it and
// read it, and depthwise layers, pools and element-wise operators lie within it. A channel can go
// from the whole group once every reader can do without it.
#include <algorithm>
#include <numeric>
#include <set>

#include "compiler/channel_ranges.h"
#include "compiler/evaluate.h"
#include "compiler/layers.h"
#include "compiler/passes.h"

namespace midge::host {
namespace {

// The tuned kernels work on this many channels at once, so fewer would save nothing.
constexpr size_t kChannelBlock = 4;

using Mask = std::vector<bool>;

// Keeps the values whose channel is kept; each channel has `run` values in a row.
template <typename T>
std::vector<T> Select(const std::vector<T>& values, const Mask& kept, size_t run = 1) {
  std::vector<T> selected;
  for (size_t i = 0; i < values.size(); ++i) {
    if (kept[i / run % kept.size()]) selected.push_back(values[i]);
  }
  return selected;
}

// Gives the node a filter and bias of its own, as another node may share the old ones.
void StoreLayer(Graph& graph, GraphNode& node, GraphTensor filter, const WeightedLayer& layer) {
  filter.SetValues(layer.weights);
  GraphTensor bias{Type::kInt32, {static_cast<int32_t>(layer.bias.size())}, {}, 0, 0, nullptr};
  bias.SetValues(layer.bias);
  node.inputs = {node.inputs[0], graph.Add(std::move(filter)), graph.Add(std::move(bias))};
}

// A unit whose output never changes needs no weights, and then reads no channel.
void ClearConstantUnits(Graph& graph, const ChannelRanges& ranges) {
  for (GraphNode& node : graph.nodes) {
    std::optional<WeightedLayer> layer = WeightedLayer::Of(graph, node);
    if (!layer) continue;
    const std::vector<int8_t> before = layer->weights;
    for (size_t unit = 0; unit < layer->units; ++unit) {
      const auto sum = ranges.constant_sums.find({node.outputs[0], unit});
      if (sum == ranges.constant_sums.end()) continue;
      layer->bias[unit] = sum->second;
      for (size_t i = 0; i < layer->depth; ++i) layer->weights[layer->WeightAt(unit, i)] = 0;
    }
    if (layer->weights != before) StoreLayer(graph, node, graph[node.inputs[1]], *layer);
  }
}

bool IsSpatialMean(const Graph& graph, const GraphNode& node) {
  if (!node.Is(BuiltinCode::MEAN) || !graph[node.inputs[1]].constant()) return false;
  const auto last = static_cast<int64_t>(graph[node.inputs[0]].shape.size()) - 1;
  const std::vector<int64_t> axes = graph[node.inputs[1]].Integers();
  return std::none_of(axes.begin(), axes.end(),
                      [&](int64_t axis) { return axis == last || axis == -1; });
}

class Group {
 public:
  Group(Graph& graph, TensorId start) : graph_(graph), channels_(graph[start].channels()) {
    for (std::vector<TensorId> pending = {start}; !pending.empty() && sound_;) {
      const TensorId id = pending.back();
      pending.pop_back();
      if (tensors_.insert(id).second) sound_ = Explore(id, pending);
    }
  }

  // False if no channel can go.
  bool Shrink(const ChannelRanges& ranges) {
    if (!sound_) return false;
    Mask kept(static_cast<size_t>(channels_));
    for (const GraphNode* reader : readers_) MarkNeeded(*reader, ranges, kept);
    auto count = static_cast<size_t>(std::count(kept.begin(), kept.end(), true));
    for (size_t c = 0; c < kept.size() && (count == 0 || count % kChannelBlock != 0); ++c) {
      if (!kept[c]) ++count;
      kept[c] = true;
    }
    if (count == kept.size()) return false;

    // One layer may both read and write the group, so all are read before any tensor changes.
    std::set<GraphNode*> layers = writers_;
    layers.insert(readers_.begin(), readers_.end());
    const auto scaled = [&](int32_t size) {
      return size / channels_ * static_cast<int32_t>(count);
    };
    for (GraphNode* node : layers) {
      WeightedLayer layer = *WeightedLayer::Of(graph_, *node);
      GraphTensor filter = graph_[node->inputs[1]];
      if (readers_.count(node)) {
        FoldIntoBias(*node, ranges, kept, layer);
        layer.weights = Select(layer.weights, kept);
        layer.depth = layer.weights.size() / layer.units;
        filter.shape.back() = scaled(filter.shape.back());
      }
      if (writers_.count(node)) {
        layer.weights = Select(layer.weights, kept, layer.depthwise ? 1 : layer.depth);
        layer.bias = Select(layer.bias, kept);
        if (filter.scales.size() > 1) filter.scales = Select(filter.scales, kept);
        (layer.depthwise ? filter.shape.back() : filter.shape.front()) =
            static_cast<int32_t>(count);
      }
      StoreLayer(graph_, *node, std::move(filter), layer);
    }
    for (const TensorId id : tensors_) {
      graph_[id].shape.back() = scaled(graph_[id].shape.back());
      graph_[id].stored = Table::kAbsent;
    }
    // A reshape then goes by its output's shape alone.
    for (GraphNode* reshape : reshapes_) reshape->inputs.resize(1);
    return true;
  }

 private:
  // False if something needs the tensor whole.
  bool Explore(TensorId id, std::vector<TensorId>& pending) {
    const GraphTensor& tensor = graph_[id];
    GraphNode* writer = graph_.Writer(id);
    if (writer == nullptr || graph_.IsOutput(id) || tensor.type != Type::kInt8 ||
        tensor.shape.empty() || tensor.scales.size() > 1 || tensor.channels() % channels_ != 0) {
      return false;
    }
    const auto mixes = [&](const GraphNode& node) {
      const auto layer = WeightedLayer::Of(graph_, node);
      return layer && !layer->depthwise;
    };
    if (mixes(*writer)) {
      if (tensor.channels() != channels_) return false;
      writers_.insert(writer);
    } else if (!Join(*writer, pending)) {
      return false;
    }
    for (const size_t place : graph_.Readers(id)) {
      GraphNode& reader = graph_.nodes[place];
      if (mixes(reader)) {
        readers_.insert(&reader);
      } else if (!Join(reader, pending)) {
        return false;
      }
    }
    return true;
  }

  // Adds the tensors of a node that treats each channel on its own.
  bool Join(GraphNode& node, std::vector<TensorId>& pending) {
    if (node.outputs.size() != 1 || node.inputs.empty() || !graph_.IsPure(node)) return false;
    const GraphTensor& output = graph_[node.outputs[0]];
    pending.push_back(node.outputs[0]);
    if (IsElementwise(node)) {
      for (const TensorId id : node.inputs) {
        if (graph_[id].channels() != output.channels()) return false;
        pending.push_back(id);
      }
      return true;
    }
    pending.push_back(node.inputs[0]);
    if (node.Is(BuiltinCode::RESHAPE)) {
      reshapes_.insert(&node);
      return true;
    }
    if (WeightedLayer::Of(graph_, node)) writers_.insert(&node);
    return output.channels() == channels_ && graph_[node.inputs[0]].channels() == channels_ &&
           (writers_.count(&node) || IsPool(node) || IsSpatialMean(graph_, node));
  }

  void MarkNeeded(const GraphNode& reader, const ChannelRanges& ranges, Mask& needed) const {
    const WeightedLayer layer = *WeightedLayer::Of(graph_, reader);
    const GraphTensor& input = graph_[reader.inputs[0]];
    const std::vector<Range<int32_t>> columns = ranges.Of(input, reader.inputs[0]);
    for (size_t i = 0; i < layer.weights.size(); ++i) {
      const Range<int32_t>& range = columns[i % layer.columns];
      // In the padding the layer sees the zero point instead.
      const bool foldable =
          range.min == range.max && (!layer.padded || range.min == input.zero_point);
      if (layer.weights[i] != 0 && !foldable) needed[i % needed.size()] = true;
    }
  }

  void FoldIntoBias(const GraphNode& reader, const ChannelRanges& ranges, const Mask& kept,
                    WeightedLayer& layer) const {
    const GraphTensor& input = graph_[reader.inputs[0]];
    const std::vector<Range<int32_t>> columns = ranges.Of(input, reader.inputs[0]);
    for (size_t i = 0; i < layer.weights.size(); ++i) {
      if (kept[i % kept.size()]) continue;
      int32_t& bias = layer.bias[i / layer.depth];
      bias =
          WrappingAdd(bias, layer.weights[i] * (columns[i % layer.columns].min - input.zero_point));
    }
  }

  Graph& graph_;
  int32_t channels_;
  bool sound_ = true;
  std::set<TensorId> tensors_;
  // Pointers into one vector, so they are in the graph's order.
  std::set<GraphNode*> writers_;
  std::set<GraphNode*> readers_;
  std::set<GraphNode*> reshapes_;
};

// Last to first, so that a unit's removal frees the channels that only it read.
bool ShrinkGroups(Graph& graph) {
  bool shrunk = false;
  ChannelRanges ranges(graph);
  ClearConstantUnits(graph, ranges);
  for (size_t place = graph.nodes.size(); place-- != 0;) {
    const auto layer = WeightedLayer::Of(graph, graph.nodes[place]);
    if (!layer || layer->depthwise || !Group(graph, graph.nodes[place].outputs[0]).Shrink(ranges))
      continue;
    shrunk = true;
    ranges = ChannelRanges(graph);
  }
  return shrunk;
}

}  // namespace

void RemoveDeadChannels(Graph& graph) {
  while (ShrinkGroups(graph)) {
  }
}

}  // namespace midge::host
