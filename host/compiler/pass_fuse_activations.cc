#include <algorithm>

#include "compiler/evaluate.h"
#include "compiler/layers.h"
#include "compiler/passes.h"

namespace midge::host {
namespace {

constexpr Activation kClamps[] = {Activation::kRelu, Activation::kReluMinus1To1,
                                  Activation::kRelu6};

std::optional<Activation> FloatClamp(const GraphNode& node) {
  if (node.Is(BuiltinCode::RELU)) return Activation::kRelu;
  if (node.Is(BuiltinCode::RELU_N1_TO_1)) return Activation::kReluMinus1To1;
  if (node.Is(BuiltinCode::RELU6)) return Activation::kRelu6;
  return std::nullopt;
}

// The activation that does what the table does, whichever operators the table came from.
std::optional<Activation> ByteClamp(const ByteTable& table, const GraphTensor& tensor) {
  const Range<int32_t> all = RangeOf(tensor.type);
  for (const Activation activation : kClamps) {
    const Range<int32_t> clamp = ClampOf(activation, tensor);
    int32_t value = all.min;
    while (value <= all.max && table[static_cast<uint8_t>(value)] ==
                                   static_cast<uint8_t>(std::clamp(value, clamp.min, clamp.max))) {
      ++value;
    }
    if (value > all.max) return activation;
  }
  return std::nullopt;
}

std::optional<Activation> ClampOf(const Graph& graph, const GraphNode& node) {
  if (node.inputs.size() != 1 || node.outputs.size() != 1 || node.inputs[0] == kNoTensor)
    return std::nullopt;
  const GraphTensor& input = graph[node.inputs[0]];
  const GraphTensor& output = graph[node.outputs[0]];
  if (input.type != output.type || input.shape != output.shape) return std::nullopt;
  if (input.type == Type::kFloat32) return FloatClamp(node);
  const bool same_levels =
      input.scale() > 0 && input.scales == output.scales && input.zero_point == output.zero_point;
  return IsTableNode(node) && same_levels ? ByteClamp(*TableOf(graph, node), input) : std::nullopt;
}

}  // namespace

void FuseActivations(Graph& graph) {
  for (size_t place = 0; place < graph.nodes.size(); ++place) {
    const GraphNode& node = graph.nodes[place];
    const std::optional<Activation> activation = ClampOf(graph, node);
    GraphNode* layer =
        activation && graph.HasOneUse(node.inputs[0]) ? graph.Writer(node.inputs[0]) : nullptr;
    if (layer == nullptr || ActivationOf(*layer) != Activation::kNone) continue;
    SetActivation(*layer, *activation);
    layer->outputs[0] = node.outputs[0];
    graph.nodes.erase(graph.nodes.begin() + static_cast<ptrdiff_t>(place--));
  }
}

}  // namespace midge::host
