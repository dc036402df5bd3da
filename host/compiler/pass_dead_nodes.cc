#include <algorithm>
#include <set>

#include "compiler/passes.h"

namespace midge::host {

void RemoveDeadNodes(Graph& graph) {
  std::set<TensorId> needed(graph.outputs.begin(), graph.outputs.end());
  const auto is_needed = [&](TensorId id) { return needed.count(id) != 0; };
  std::vector<GraphNode> live;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (graph.IsPure(*node) && std::none_of(node->outputs.begin(), node->outputs.end(), is_needed))
      continue;
    needed.insert(node->inputs.begin(), node->inputs.end());
    live.push_back(std::move(*node));
  }
  graph.nodes.assign(std::make_move_iterator(live.rbegin()), std::make_move_iterator(live.rend()));
}

}  // namespace midge::host
