#include "compiler/channel_ranges.h"

#include <algorithm>

#include "compiler/evaluate.h"
#include "compiler/layers.h"

namespace midge::host {
namespace {

using Ranges = std::vector<Range<int32_t>>;
constexpr Range<int32_t> kAnyValue = {INT8_MIN, INT8_MAX};

// Only a dense layer with one scale rounds the product of the scales to a float first.
Scale ScaleOfUnit(const Graph& graph, const GraphNode& node, size_t unit) {
  const std::vector<float>& filter = graph[node.inputs[1]].scales;
  const float input = graph[node.inputs[0]].scale(), output = graph[node.outputs[0]].scale();
  if (filter.size() > 1) return ScaleOfRatio(input, filter[unit], output);
  return node.Is(BuiltinCode::FULLY_CONNECTED) ? ScaleOfRatio(input * filter[0], 1, output)
                                               : ScaleOfRatio(input, filter[0], output);
}

Range<int64_t> SumRange(const WeightedLayer& layer, size_t unit, const Ranges& columns,
                        int32_t zero_point) {
  Range<int64_t> sum = {layer.bias[unit], layer.bias[unit]};
  for (size_t i = 0; i < layer.depth; ++i) {
    const Range<int32_t>& column = columns[layer.ColumnAt(unit, i)];
    int64_t low = column.min - zero_point, high = column.max - zero_point;
    if (layer.padded) {
      low = std::min<int64_t>(low, 0);
      high = std::max<int64_t>(high, 0);
    }
    const int64_t weight = layer.weights[layer.WeightAt(unit, i)];
    sum.min += weight * (weight < 0 ? high : low);
    sum.max += weight * (weight < 0 ? low : high);
  }
  return sum;
}

void AddLayer(const Graph& graph, const GraphNode& node, const WeightedLayer& layer,
              ChannelRanges& ranges) {
  const GraphTensor& input = graph[node.inputs[0]];
  const GraphTensor& output = graph[node.outputs[0]];
  const Ranges columns = ranges.Of(input, node.inputs[0]);
  const Range<int32_t> clamp = ClampOf(*ActivationOf(node), output);
  Ranges& result = ranges.known[node.outputs[0]];
  for (size_t unit = 0; unit < layer.units; ++unit) {
    const Range<int64_t> sum = SumRange(layer, unit, columns, input.zero_point);
    const Scale scale = ScaleOfUnit(graph, node, unit);
    // Requantisation keeps the order of sums only while nothing wraps.
    const int64_t limit = (int64_t{INT32_MAX} - 256) >> std::max(scale.shift, 0);
    if (sum.min < -limit || sum.max > limit) {
      result.push_back(clamp);
      continue;
    }
    const auto level = [&](int64_t value) {
      return std::clamp(Requantize(static_cast<int32_t>(value), scale) + output.zero_point,
                        clamp.min, clamp.max);
    };
    result.push_back({level(sum.min), level(sum.max)});
    if (result.back().min == result.back().max) {
      ranges.constant_sums[{node.outputs[0], unit}] =
          static_cast<int32_t>(std::clamp<int64_t>(0, sum.min, sum.max));
    }
  }
}

Ranges ThroughTable(const ByteTable& table, Ranges ranges) {
  for (Range<int32_t>& range : ranges) {
    Range<int32_t> image = {INT8_MAX, INT8_MIN};
    for (int32_t value = range.min; value <= range.max; ++value) {
      const int32_t result = static_cast<int8_t>(table[static_cast<uint8_t>(value)]);
      image = {std::min(image.min, result), std::max(image.max, result)};
    }
    range = image;
  }
  return ranges;
}

}  // namespace

std::optional<WeightedLayer> WeightedLayer::Of(const Graph& graph, const GraphNode& node) {
  const bool dense = node.Is(BuiltinCode::FULLY_CONNECTED);
  if ((!dense && !IsConvolution(node)) || !ActivationOf(node) || !graph.IsPure(node))
    return std::nullopt;
  const GraphTensor& input = graph[node.inputs[0]];
  const GraphTensor& filter = graph[node.inputs[1]];
  const GraphTensor& output = graph[node.outputs[0]];
  const GraphTensor* bias = node.input(2) != kNoTensor ? &graph[node.inputs[2]] : nullptr;
  if (input.type != Type::kInt8 || output.type != Type::kInt8 || filter.type != Type::kInt8 ||
      !filter.constant() || filter.zero_point != 0 ||
      (bias != nullptr && (!bias->constant() || bias->type != Type::kInt32))) {
    return std::nullopt;
  }

  WeightedLayer layer;
  layer.depthwise = node.Is(BuiltinCode::DEPTHWISE_CONV_2D);
  layer.padded = !dense && IsPadded(graph, node);
  layer.units = static_cast<size_t>(layer.depthwise ? filter.channels() : filter.shape[0]);
  layer.depth = filter.count() / layer.units;
  layer.columns = static_cast<size_t>(input.channels());
  const bool columns_fit =
      dense ? layer.depth % layer.columns == 0 : input.channels() == filter.channels();
  if (!columns_fit || static_cast<size_t>(output.channels()) != layer.units) return std::nullopt;
  layer.weights = filter.Values<int8_t>();
  layer.bias = bias != nullptr ? bias->Values<int32_t>() : std::vector<int32_t>(layer.units);
  return layer;
}

Ranges ChannelRanges::Of(const GraphTensor& tensor, TensorId id) const {
  const auto found = known.find(id);
  return found != known.end() ? found->second
                              : Ranges(static_cast<size_t>(tensor.channels()), kAnyValue);
}

ChannelRanges::ChannelRanges(const Graph& graph) {
  for (const GraphNode& node : graph.nodes) {
    if (const auto layer = WeightedLayer::Of(graph, node)) {
      AddLayer(graph, node, *layer, *this);
      continue;
    }
    if (node.outputs.size() != 1 || !known.count(node.input(0))) continue;
    const GraphTensor& output = graph[node.outputs[0]];
    const Ranges& before = known[node.inputs[0]];
    const auto channels = static_cast<size_t>(output.channels());
    if (output.type != Type::kInt8 || channels % before.size() != 0) continue;

    if (IsTableNode(node)) {
      known[node.outputs[0]] = ThroughTable(*TableOf(graph, node), before);
    } else if (node.Is(BuiltinCode::RESHAPE) ||
               (IsPool(node) && ActivationOf(node) == Activation::kNone)) {
      Ranges& after = known[node.outputs[0]];
      for (size_t i = 0; i < channels; ++i) after.push_back(before[i % before.size()]);
    }
  }
}

}  // namespace midge::host
