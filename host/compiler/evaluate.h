// Passes learn what a node computes by running its real kernel, so they hold no second copy of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/graph.h"
#include "compiler/internal_ops.h"

namespace midge::host {

// The outputs of a pure node whose inputs are constants; nothing if it fails on them.
std::optional<std::vector<std::string>> Evaluate(const Graph& graph, const GraphNode& node);

// Whether each output element depends only on the inputs' elements at its own place.
bool IsElementwise(const GraphNode& node);

// The one input of an element-wise node on bytes whose others are single constants, or kNoTensor.
TensorId ByteFunctionInput(const Graph& graph, const GraphNode& node);

// What such a node gives for each byte; nothing if it is no such node, or fails on some byte.
std::optional<ByteTable> TableOf(const Graph& graph, const GraphNode& node);

}  // namespace midge::host
