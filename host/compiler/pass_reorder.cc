#include <algorithm>
#include <map>

#include "compiler/passes.h"

namespace midge::host {
namespace {

// Finishes one branch before it starts the next, which also puts each node just before its first
// use. The branch that needs the most room beyond its result goes first, or the reverse.
class DepthFirst {
 public:
  DepthFirst(const Graph& graph, bool hungriest_first)
      : graph_(graph), sources_(graph.nodes.size()) {
    std::vector<int64_t> result(graph.nodes.size()), peak(graph.nodes.size());
    for (size_t place = 0; place < graph.nodes.size(); ++place) {
      const GraphNode& node = graph.nodes[place];
      std::vector<size_t>& sources = sources_[place] = SourcesOf(node.inputs);
      std::stable_sort(sources.begin(), sources.end(), [&](size_t a, size_t b) {
        return peak[a] - result[a] > peak[b] - result[b];
      });
      int64_t held = 0;
      for (const size_t source : sources) {
        peak[place] = std::max(peak[place], held + peak[source]);
        held += result[source];
      }
      if (!hungriest_first) std::reverse(sources.begin(), sources.end());
      for (const TensorId id : node.outputs) {
        writers_[id] = place;
        result[place] += static_cast<int64_t>(graph[id].bytes());
      }
      peak[place] = std::max(peak[place], held + result[place]);
    }
  }

  std::vector<size_t> Order() const {
    std::vector<size_t> order;
    std::vector<bool> done(sources_.size());
    std::vector<size_t> pending = SourcesOf(graph_.outputs);
    std::reverse(pending.begin(), pending.end());
    while (!pending.empty()) {
      const size_t place = pending.back();
      const auto next = std::find_if(sources_[place].begin(), sources_[place].end(),
                                     [&](size_t source) { return !done[source]; });
      if (next != sources_[place].end()) {
        pending.push_back(*next);
        continue;
      }
      if (!done[place]) order.push_back(place);
      done[place] = true;
      pending.pop_back();
    }
    return order;
  }

 private:
  std::vector<size_t> SourcesOf(const std::vector<TensorId>& tensors) const {
    std::vector<size_t> sources;
    for (const TensorId id : tensors) {
      if (writers_.count(id)) sources.push_back(writers_.at(id));
    }
    return sources;
  }

  const Graph& graph_;
  std::map<TensorId, size_t> writers_;
  std::vector<std::vector<size_t>> sources_;
};

}  // namespace

std::vector<Graph> Reorderings(const Graph& graph) {
  const auto is_pure = [&](const GraphNode& node) { return graph.IsPure(node); };
  if (!std::all_of(graph.nodes.begin(), graph.nodes.end(), is_pure)) return {};
  std::vector<Graph> graphs;
  for (const bool hungriest_first : {true, false}) {
    const std::vector<size_t> order = DepthFirst(graph, hungriest_first).Order();
    if (std::is_sorted(order.begin(), order.end())) continue;
    Graph& reordered = graphs.emplace_back(graph);
    reordered.nodes.clear();
    for (const size_t place : order) reordered.nodes.push_back(graph.nodes[place]);
  }
  return graphs;
}

}  // namespace midge::host
