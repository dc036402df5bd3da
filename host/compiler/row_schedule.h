// Runs consecutive layers a band of rows at a time, so that no tensor between them exists whole.
//
// Each tensor has a tape: the rows of it that exist now. A layer appends a band to its output's
// tape, and rows leave a tape once no layer needs them. No row is computed twice.
#pragma once

#include <map>
#include <vector>

#include "compiler/graph.h"

namespace midge::host {

// Whether a band of its output's rows needs only a band of its inputs'.
bool CanStream(const Graph& graph, const GraphNode& node);

struct Segment {
  size_t first;  // Places in the graph's nodes, both included.
  size_t last;
  int32_t band;  // The most rows that a layer computes at once.
};

struct StreamCost {
  size_t peak_bytes = 0;  // Of the tapes, bands and scratch.
  size_t steps = 0;
};

// `scratch` has the bytes that each node of the graph needs.
StreamCost CostOfStreaming(const Graph& graph, const Segment& segment,
                           const std::vector<size_t>& scratch);

// The nodes that replace the segment's. Their tensors are added to `result`, a copy of the graph.
std::vector<GraphNode> Stream(const Graph& graph, const Segment& segment, Graph& result);

// The tensors that the segment keeps on tapes.
std::vector<TensorId> StreamedTensors(const Graph& graph, const Segment& segment);

}  // namespace midge::host
