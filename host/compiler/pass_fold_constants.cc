#include <algorithm>

#include "compiler/evaluate.h"
#include "compiler/passes.h"

namespace midge::host {
namespace {

// Widening weights to float32 is the usual case, and takes up to four times the flash.
bool WorthTheFlash(const Graph& graph, const GraphNode& node, Goal goal) {
  constexpr size_t kAlwaysFolded = 64, kMostForSpeed = size_t{1} << 20;
  size_t read = 0, written = 0;
  for (const TensorId id : node.inputs) read += id != kNoTensor ? graph[id].bytes() : 0;
  for (const TensorId id : node.outputs) written += graph[id].bytes();
  // Weights that were compressed on purpose stay so.
  const size_t growth = goal == Goal::kFlash || node.Is(BuiltinCode::CUSTOM) ? 1 : 4;
  return written <= read * growth + kAlwaysFolded ||
         (goal == Goal::kSpeed && written <= kMostForSpeed);
}

}  // namespace

void FoldConstants(Graph& graph, Goal goal) {
  const auto is_known = [&](TensorId id) { return id == kNoTensor || graph[id].constant(); };
  const auto can_store = [&](TensorId id) {
    return graph[id].count() != 0 && graph[id].scales.size() <= 1;
  };
  std::vector<GraphNode> remaining;
  for (const GraphNode& node : graph.nodes) {
    const bool foldable = graph.IsPure(node) &&
                          std::all_of(node.inputs.begin(), node.inputs.end(), is_known) &&
                          std::all_of(node.outputs.begin(), node.outputs.end(), can_store) &&
                          WorthTheFlash(graph, node, goal);
    const auto results = foldable ? Evaluate(graph, node) : std::nullopt;
    if (!results) {
      remaining.push_back(node);
      continue;
    }
    for (size_t k = 0; k < results->size(); ++k) graph[node.outputs[k]].SetBytes((*results)[k]);
  }
  graph.nodes = std::move(remaining);
}

}  // namespace midge::host
