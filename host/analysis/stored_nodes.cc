#include "analysis/stored_nodes.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/missing.h"
#include "runtime/resolver.h"

namespace midge::host {
namespace {

std::string OperatorName(const OperatorCode& code) {
  if (code.code == static_cast<int32_t>(BuiltinCode::CUSTOM)) {
    return {code.custom_name.begin(), code.custom_name.end()};
  }
  const char* builtin = BuiltinName(code.code);
  return builtin ? builtin : fmt::format("built-in operator {}", code.code);
}

}  // namespace

std::vector<NodeFacts> ReadNodes(Model& model, const std::set<int32_t>& subgraphs,
                                 const DerivedShapes& derived) {
  const auto shapes = [&](int32_t subgraph, Table node, uint32_t field) {
    std::vector<Extents> list;
    for (const int32_t index : model.Array<int32_t>(node, field)) {
      if (index < 0) continue;
      const auto found = derived.find({subgraph, index});
      const Shape stored =
          model.Array<int32_t>(TensorTable(model, subgraph, index), field::tensor::kShape);
      list.push_back(found != derived.end() ? found->second
                                            : ToExtents(stored.begin(), stored.end()));
    }
    return list;
  };

  std::vector<NodeFacts> nodes;
  for (const int32_t subgraph : subgraphs) {
    const Tables tables = model.Nodes(static_cast<uint32_t>(subgraph));
    for (uint32_t index = 0; index < tables.size(); ++index) {
      const Table node = model.At(tables, index);
      nodes.push_back({subgraph, static_cast<int32_t>(index), OperatorName(CodeOf(model, node)),
                       shapes(subgraph, node, field::node::kInputs),
                       shapes(subgraph, node, field::node::kOutputs)});
    }
  }
  return nodes;
}

// Tables may be shared, so a small file can describe a vast list.
bool IsListable(Model model) {
  constexpr int64_t kMostCharacters = int64_t{1} << 26, kPerTensor = 64, kPerAxis = 8;
  int64_t room = kMostCharacters;
  uint32_t node_count = 0;
  if (model.subgraphs.size() == 0 || model.subgraphs.size() > kMaxSubgraphs) return false;
  for (uint32_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    const Tables tensors = model.Tensors(subgraph), nodes = model.Nodes(subgraph);
    const auto takes = [&](Vector<int32_t> list) {
      return std::all_of(list.begin(), list.end(), [&](int32_t index) {
        const Table tensor = model.At(tensors, static_cast<uint32_t>(index));
        room -= kPerTensor + model.Array<char>(tensor, field::tensor::kName).size() +
                kPerAxis * model.Array<int32_t>(tensor, field::tensor::kShape).size();
        return room >= 0 && (index == -1 || static_cast<uint32_t>(index) < tensors.size());
      });
    };
    node_count += nodes.size();
    room -= model.Array<char>(model.Subgraph(subgraph), field::subgraph::kName).size();
    if (node_count > kMaxNodes || !takes(model.Inputs(subgraph)) ||
        !takes(model.Outputs(subgraph))) {
      return false;
    }
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      const Table node = model.At(nodes, i);
      room -= CodeOf(model, node).custom_name.size();
      if (model.Scalar<uint32_t>(node, field::node::kOperatorCode) >= model.codes.size() ||
          !takes(model.Array<int32_t>(node, field::node::kInputs)) ||
          !takes(model.Array<int32_t>(node, field::node::kOutputs))) {
        return false;
      }
    }
  }
  return room >= 0 && !model.damaged();
}

Table NodeTable(Model& model, const NodeFacts& node) {
  return model.At(model.Nodes(static_cast<uint32_t>(node.subgraph)),
                  static_cast<uint32_t>(node.index));
}

Table TensorTable(Model& model, int32_t subgraph, int32_t index) {
  return model.At(model.Tensors(static_cast<uint32_t>(subgraph)), static_cast<uint32_t>(index));
}

OperatorCode CodeOf(Model& model, Table node) {
  return model.Code(model.Scalar<uint32_t>(node, field::node::kOperatorCode));
}

Extents ToExtents(const int32_t* begin, const int32_t* end) {
  Extents shape;
  for (; begin != end; ++begin) shape.push_back(static_cast<size_t>(std::max(*begin, 0)));
  return shape;
}

std::string NodeNumber(const NodeFacts& node) {
  if (node.subgraph == 0) return std::to_string(node.index);
  return fmt::format("{}.{}", node.subgraph, node.index);
}

std::string NodeMention(const NodeFacts& node) {
  return fmt::format("node {} ({})", NodeNumber(node), node.name);
}

}  // namespace midge::host
