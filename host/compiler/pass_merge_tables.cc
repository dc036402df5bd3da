#include <algorithm>

#include "compiler/evaluate.h"
#include "compiler/passes.h"

namespace midge::host {
namespace {

bool IsIdentity(const ByteTable& table) {
  for (size_t i = 0; i < table.size(); ++i) {
    if (table[i] != i) return false;
  }
  return true;
}

GraphNode AliasNode(TensorId input, TensorId output) {
  GraphNode node;
  node.code = static_cast<int32_t>(BuiltinCode::RESHAPE);
  node.inputs = {input};
  node.outputs = {output};
  return node;
}

}  // namespace

void MergeTables(Graph& graph) {
  for (GraphNode& node : graph.nodes) {
    std::optional<ByteTable> table = TableOf(graph, node);
    if (!table) continue;
    TensorId input = ByteFunctionInput(graph, node);
    const TensorId output = node.outputs[0];

    // Earlier nodes are tables by now, so one step back reaches the start of the chain.
    const GraphNode* before = graph.Writer(input);
    if (before != nullptr && IsTableNode(*before)) {
      ByteTable merged = *TableOf(graph, *before);
      for (uint8_t& entry : merged) entry = (*table)[entry];
      table = merged;
      input = before->inputs[0];
    }
    const bool changes_nothing = IsIdentity(*table) && graph[input].type == graph[output].type;
    graph[output].stored = Table::kAbsent;
    const int32_t origin = node.origin;
    node = changes_nothing ? AliasNode(input, output) : TableNode(*table, input, output);
    node.origin = origin;
  }
  RemoveDeadNodes(graph);
}

}  // namespace midge::host
