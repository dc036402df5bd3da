#include "compiler/layers.h"

#include <algorithm>

#include "ops/matrix/window.h"

namespace midge::host {
namespace {

enum WindowField : uint32_t { kPadding, kStrideWidth, kStrideHeight, kPoolWidth, kPoolHeight };
constexpr int32_t kSame = 0, kValid = 1;

struct ActivationField {
  BuiltinCode code;
  OptionsType options;
  uint32_t field;
};

constexpr ActivationField kActivationFields[] = {
    {BuiltinCode::CONV_2D, OptionsType::kConv2D, 3},
    {BuiltinCode::DEPTHWISE_CONV_2D, OptionsType::kDepthwiseConv2D, 4},
    {BuiltinCode::FULLY_CONNECTED, OptionsType::kFullyConnected, 0},
    {BuiltinCode::AVERAGE_POOL_2D, OptionsType::kPool2D, 5},
    {BuiltinCode::MAX_POOL_2D, OptionsType::kPool2D, 5},
    {BuiltinCode::ADD, OptionsType::kAdd, 0},
    {BuiltinCode::SUB, OptionsType::kSub, 0},
    {BuiltinCode::MUL, OptionsType::kMul, 0},
};

const ActivationField* FindActivationField(const GraphNode& node) {
  for (const ActivationField& entry : kActivationFields) {
    const bool options_fit =
        node.options_type == entry.options || node.options_type == OptionsType::kNone;
    if (node.Is(entry.code) && options_fit) return &entry;
  }
  return nullptr;
}

uint32_t PaddingField(size_t axis, bool after) {
  return kExplicitPaddingField + (axis == 0 ? 2 : 0) + (after ? 1 : 0);
}

}  // namespace

bool IsConvolution(const GraphNode& node) {
  return node.Is(BuiltinCode::CONV_2D) || node.Is(BuiltinCode::DEPTHWISE_CONV_2D);
}

bool IsPool(const GraphNode& node) {
  return node.Is(BuiltinCode::AVERAGE_POOL_2D) || node.Is(BuiltinCode::MAX_POOL_2D);
}

WindowSpan WindowOf(const Graph& graph, const GraphNode& node, size_t axis) {
  // Options give the width first.
  const uint32_t next = axis == 0 ? 1 : 0;
  int32_t span = node.OptionOr(kPoolWidth + next, 0);
  if (IsConvolution(node)) {
    const uint32_t dilation = (node.Is(BuiltinCode::CONV_2D) ? 4 : 5) + next;
    span = (graph[node.inputs[1]].shape[1 + axis] - 1) * node.OptionOr(dilation, 1) + 1;
  }
  WindowSpan window = {span, node.OptionOr(kStrideWidth + next, 0),
                       node.OptionOr(PaddingField(axis, false), 0),
                       node.OptionOr(PaddingField(axis, true), 0)};
  if (node.OptionOr(kPadding, kSame) == kSame) {
    const int32_t input = graph[node.inputs[0]].shape[1 + axis];
    const int32_t total = std::max((input - 1) / window.stride * window.stride + span - input, 0);
    window.before = total / 2;
    window.after = total - window.before;
  }
  return window;
}

bool IsPadded(const Graph& graph, const GraphNode& node) {
  const WindowSpan height = WindowOf(graph, node, 0), width = WindowOf(graph, node, 1);
  return (height.before | height.after | width.before | width.after) != 0;
}

void SetPadding(GraphNode& node, const WindowSpan& height, const WindowSpan& width) {
  node.options[kPadding] = {1, kValid};
  for (size_t axis = 0; axis < 2; ++axis) {
    const WindowSpan& window = axis == 0 ? height : width;
    node.options[PaddingField(axis, false)] = {4, window.before};
    node.options[PaddingField(axis, true)] = {4, window.after};
  }
}

std::optional<Activation> ActivationOf(const GraphNode& node) {
  const ActivationField* entry = FindActivationField(node);
  if (entry == nullptr) return std::nullopt;
  return static_cast<Activation>(node.OptionOr(entry->field, 0));
}

void SetActivation(GraphNode& node, Activation activation) {
  const ActivationField& entry = *FindActivationField(node);
  node.options_type = entry.options;
  node.options[entry.field] = {1, static_cast<int32_t>(activation)};
}

Range<int32_t> ClampOf(Activation activation, const GraphTensor& output) {
  return QuantizedClamp(static_cast<int8_t>(activation),
                        {{}, Ref::kAbsent, 0, output.scale(), output.zero_point, 0, output.type});
}

}  // namespace midge::host
