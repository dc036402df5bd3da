// What passes need to know about layers with windows, weights or a fused activation.
#pragma once

#include <optional>

#include "compiler/graph.h"
#include "ops/quantization.h"

namespace midge::host {

// Axis 0 is the height, and axis 1 the width.
struct WindowSpan {
  int32_t span;  // The rows or columns from a window's first tap to its last.
  int32_t stride;
  int32_t before;  // Padding.
  int32_t after;
};

bool IsConvolution(const GraphNode& node);
bool IsPool(const GraphNode& node);

// For a convolution or a pool.
WindowSpan WindowOf(const Graph& graph, const GraphNode& node, size_t axis);
bool IsPadded(const Graph& graph, const GraphNode& node);
// Replaces the padding on both axes.
void SetPadding(GraphNode& node, const WindowSpan& height, const WindowSpan& width);

enum class Activation : int32_t { kNone, kRelu, kReluMinus1To1, kRelu6 };

// Nothing for an operator that has no fused activation, or whose kernels do not all clamp last.
std::optional<Activation> ActivationOf(const GraphNode& node);
void SetActivation(GraphNode& node, Activation activation);
// The clamp that it puts on a quantised tensor.
Range<int32_t> ClampOf(Activation activation, const GraphTensor& output);

}  // namespace midge::host
