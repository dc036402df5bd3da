#include <algorithm>

#include "compiler/layers.h"
#include "compiler/passes.h"
#include "ops/matrix/window.h"

namespace midge::host {
namespace {

// A convolution pads with the real value 0, and so does a PAD with no value of its own.
bool PadsWithZero(const Graph& graph, const GraphNode& pad) {
  const GraphTensor& input = graph[pad.inputs[0]];
  const GraphTensor& output = graph[pad.outputs[0]];
  if (input.scales != output.scales || input.zero_point != output.zero_point || input.variable)
    return false;
  if (pad.input(2) == kNoTensor) return true;
  const GraphTensor& value = graph[pad.inputs[2]];
  if (!value.constant()) return false;
  const int64_t zero = input.type == Type::kFloat32 ? 0 : input.zero_point;
  return std::memcmp(value.data->data(), &zero, value.bytes()) == 0;
}

}  // namespace

void FusePadding(Graph& graph) {
  for (GraphNode& node : graph.nodes) {
    const GraphNode* pad = IsConvolution(node) ? graph.Writer(node.inputs[0]) : nullptr;
    if (pad == nullptr || !(pad->Is(BuiltinCode::PAD) || pad->Is(BuiltinCode::PADV2)) ||
        !graph[pad->inputs[1]].constant() || !PadsWithZero(graph, *pad) ||
        graph[pad->inputs[0]].shape.size() != 4 || graph[pad->inputs[0]].count() == 0) {
      continue;
    }
    // Before and after, for the batch, the height, the width and the channels.
    const std::vector<int64_t> amounts = graph[pad->inputs[1]].Integers();
    if ((amounts[0] | amounts[1] | amounts[6] | amounts[7]) != 0) continue;

    WindowSpan windows[] = {WindowOf(graph, node, 0), WindowOf(graph, node, 1)};
    bool fits = true;
    for (size_t axis = 0; axis < 2; ++axis) {
      windows[axis].before += static_cast<int32_t>(amounts[2 + 2 * axis]);
      windows[axis].after += static_cast<int32_t>(amounts[3 + 2 * axis]);
      fits = fits && std::max(windows[axis].before, windows[axis].after) <= kMaxExplicitPadding;
    }
    if (!fits) continue;
    SetPadding(node, windows[0], windows[1]);
    node.inputs[0] = pad->inputs[0];
  }
  RemoveDeadNodes(graph);
}

}  // namespace midge::host
