#include "cli/model_listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/host_set_up.h"
#include "analysis/model_graph.h"
#include "analysis/model_notes.h"
#include "analysis/node_options.h"
#include "analysis/stored_nodes.h"
#include "cli/printing.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kLongestName = 80;

std::string Numbers(const std::vector<int32_t>& indices) {
  std::vector<std::string> texts(indices.size());
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = std::to_string(indices[i]);
  return Join(texts, ",");
}

// Leaves out what is off or neutral, as most are.
std::string OptionsText(const JsonObject& options) {
  std::vector<std::string> words;
  for (const auto& [key, value] : options) {
    if (value.kind() == Json::Kind::kText) {
      words.push_back(value.text());
    } else if (value.kind() == Json::Kind::kBool) {
      if (value.integer() != 0) words.push_back(key);
    } else {
      const bool is_factor =
          StartsWith(key, "stride") || StartsWith(key, "dilation") || key == "depth_multiplier";
      const bool neutral =
          is_factor ? value.number() == 1 : EndsWith(key, "mask") && value.number() == 0;
      if (!neutral) words.push_back(fmt::format("{}={:g}", key, value.number()));
    }
  }
  return Join(words, " ");
}

class Listing {
 public:
  Listing(std::string_view file, const ModelFacts* facts)
      : model_(ModelIn(file)),
        notes_(ReadModelNotes(file)),
        nodes_(NodesOf(facts)),
        graphs_(ReadModelGraphs(file, nodes_)),
        macs_(nodes_.size()) {
    if (facts == nullptr) return;
    std::map<std::pair<int32_t, int32_t>, uint64_t> by_place;
    all_macs_ = 0;
    for (const StepFacts& step : facts->steps) {
      if (step.node == StepFacts::kNoNode) continue;
      by_place[{facts->nodes[step.node].subgraph, facts->nodes[step.node].index}] += step.macs;
      *all_macs_ += step.macs;
    }
    for (size_t row = 0; row < nodes_.size(); ++row) {
      macs_[row] = by_place[{nodes_[row].subgraph, nodes_[row].index}];
    }
  }

  std::string Text(bool with_tensors) {
    std::string text = Summary();
    for (const auto& [index, graph] : graphs_) {
      if (graphs_.size() > 1) {
        text += fmt::format("\nsubgraph {} {}\n", index,
                            Printable(Shortened(graph.name, kLongestName)));
      }
      text += "\n" + TensorRows(index, graph, with_tensors) + "\n" + NodeRows(graph);
    }
    return text;
  }

  JsonObject ToJson() {
    JsonList metadata, signatures, subgraphs;
    for (const auto& [name, bytes] : notes_.metadata) {
      metadata.emplace_back(JsonObject{{"name", name}, {"bytes", bytes}});
    }
    for (const auto& [key, subgraph] : notes_.signatures) {
      signatures.emplace_back(JsonObject{{"key", key}, {"subgraph", subgraph}});
    }
    for (const auto& [index, graph] : graphs_) subgraphs.emplace_back(GraphJson(index, graph));
    JsonObject counts;
    for (const auto& [name, count] : OperatorCounts()) counts.push_back({name, count});
    return {{"description", notes_.description},
            {"converter_version", notes_.converter_version},
            {"min_runtime_version", notes_.min_runtime_version},
            {"metadata", metadata},
            {"signatures", signatures},
            {"constant_bytes", ConstantBytes()},
            {"macs", all_macs_},
            {"operator_counts", counts},
            {"subgraphs", subgraphs}};
  }

 private:
  // All the file's subgraphs, with the shapes that set-up derived for those that it reached.
  std::vector<NodeFacts> NodesOf(const ModelFacts* facts) {
    std::set<int32_t> unreached;
    for (uint32_t i = 0; i < model_.subgraphs.size(); ++i)
      unreached.insert(static_cast<int32_t>(i));
    std::vector<NodeFacts> nodes = facts ? facts->nodes : std::vector<NodeFacts>();
    for (const NodeFacts& node : nodes) unreached.erase(node.subgraph);
    for (NodeFacts& node : ReadNodes(model_, unreached, {})) nodes.push_back(std::move(node));
    return nodes;
  }

  std::map<std::string, size_t> OperatorCounts() const {
    std::map<std::string, size_t> counts;
    for (const NodeFacts& node : nodes_) ++counts[node.name];
    return counts;
  }

  // Tensors may share a buffer.
  size_t ConstantBytes() {
    std::set<uint32_t> buffers;
    size_t bytes = 0;
    for (const auto& [subgraph, graph] : graphs_) {
      for (const auto& [index, tensor] : graph.tensors) {
        const Table table = TensorTable(model_, subgraph, index);
        const auto buffer = model_.Scalar<uint32_t>(table, field::tensor::kBuffer);
        if (buffers.insert(buffer).second) bytes += tensor.stored_bytes;
      }
    }
    return bytes;
  }

  uint32_t ScaleCount(int32_t subgraph, int32_t index) {
    const Table table =
        model_.Child(TensorTable(model_, subgraph, index), field::tensor::kQuantization);
    return model_.Array<float>(table, field::quantization::kScales).size();
  }

  std::string Summary() {
    std::vector<std::string> operators, metadata, signatures;
    for (const auto& [name, count] : OperatorCounts())
      operators.push_back(fmt::format("{} {}", count, name));
    for (const auto& entry : notes_.metadata) metadata.push_back(entry.name);
    for (const auto& signature : notes_.signatures) signatures.push_back(signature.key);
    std::vector<TextRow> rows = {
        {"file", fmt::format("{} bytes, of which constants take {}", Grouped(model_.size()),
                             Grouped(ConstantBytes()))},
        {"description", notes_.description},
        {"TensorFlow", notes_.converter_version},
        {"least runtime", notes_.min_runtime_version},
        {"metadata", Join(metadata, ", ")},
        {"signatures", Join(signatures, ", ")},
        {"operators", Join(operators, ", ")},
        {"MACs", all_macs_ ? Grouped(*all_macs_) : ""}};
    rows.erase(std::remove_if(rows.begin(), rows.end(), [](auto& row) { return row[1].empty(); }),
               rows.end());
    return TextTable("<<", rows);
  }

  std::string TensorRows(int32_t subgraph, const ModelGraph& graph, bool all) {
    std::vector<TextRow> rows = {{"tensor", "role", "type", "shape", "quantisation", "name"}};
    const auto add = [&](int32_t index, const std::string& role) {
      const ModelGraph::Tensor& tensor = graph.tensors.at(index);
      const uint32_t scales = ScaleCount(subgraph, index);
      rows.push_back({std::to_string(index), role, std::string(tensor.type),
                      ShapesText({tensor.shape}),
                      scales > 1 ? Counted(scales, "scale")
                                 : Quantization({{}, {}, {}, 0, tensor.scale, tensor.zero_point}),
                      Shortened(tensor.name, kLongestName)});
    };
    std::set<int32_t> ports;
    for (const auto& [role, list] :
         {std::pair("input", &graph.inputs), {"output", &graph.outputs}}) {
      for (size_t k = 0; k < list->size(); ++k) add((*list)[k], fmt::format("{} {}", role, k));
      ports.insert(list->begin(), list->end());
    }
    for (const auto& [index, tensor] : graph.tensors) {
      if (!all || ports.count(index)) continue;
      add(index, tensor.stored_bytes ? Grouped(tensor.stored_bytes) + " B constant" : "");
    }
    return TextTable("><<<<<", rows);
  }

  std::string NodeRows(const ModelGraph& graph) {
    std::vector<TextRow> rows = {
        {"node", "operator", "version", "reads", "writes", "output", "MACs", "options"}};
    for (const ModelGraph::Node& node : graph.nodes) {
      const NodeFacts& facts = nodes_[node.row];
      const Table table = NodeTable(model_, facts);
      const uint64_t macs = macs_[node.row].value_or(0);
      const std::string_view type =
          node.outputs.empty() ? "" : graph.tensors.at(node.outputs[0]).type;
      rows.push_back(
          {NodeNumber(facts), Shortened(node.Operation(), kLongestName),
           std::to_string(CodeOf(model_, table).version),
           Shortened(Numbers(node.inputs), kLongestName / 2),
           Shortened(Numbers(node.outputs), kLongestName / 2),
           Shortened(fmt::format("{} {}", type, ShapesText(facts.output_shapes)), kLongestName),
           macs ? Grouped(macs) : "", OptionsText(OptionsOf(model_, table))});
    }
    return TextTable("><><<<><", rows);
  }

  JsonObject GraphJson(int32_t subgraph, const ModelGraph& graph) {
    JsonList nodes, tensors;
    for (const ModelGraph::Node& node : graph.nodes) {
      const Table table = NodeTable(model_, nodes_[node.row]);
      nodes.emplace_back(
          JsonObject{{"node", nodes_[node.row].index},
                     {"name", node.name},
                     {"version", CodeOf(model_, table).version},
                     {"activation", node.activation.empty() ? Json() : Json(node.activation)},
                     {"inputs", node.inputs},
                     {"outputs", node.outputs},
                     {"macs", macs_[node.row]},
                     {"options", OptionsOf(model_, table)}});
    }
    for (const auto& [index, tensor] : graph.tensors) {
      tensors.emplace_back(JsonObject{{"tensor", index},
                                      {"name", tensor.name},
                                      {"type", tensor.type},
                                      {"shape", tensor.shape},
                                      {"scale", tensor.scale},
                                      {"zero_point", tensor.zero_point},
                                      {"scale_count", ScaleCount(subgraph, index)},
                                      {"constant_bytes", tensor.stored_bytes}});
    }
    return {{"subgraph", subgraph},     {"name", graph.name}, {"inputs", graph.inputs},
            {"outputs", graph.outputs}, {"nodes", nodes},     {"tensors", tensors}};
  }

  Model model_;
  ModelNotes notes_;
  std::vector<NodeFacts> nodes_;
  std::map<int32_t, ModelGraph> graphs_;
  std::vector<std::optional<uint64_t>> macs_;  // By node.
  std::optional<uint64_t> all_macs_;
};

}  // namespace

std::string ListingText(std::string_view file, const ModelFacts* facts, bool with_tensors) {
  return Listing(file, facts).Text(with_tensors);
}

JsonObject ListingJson(std::string_view file, const ModelFacts* facts) {
  return Listing(file, facts).ToJson();
}

}  // namespace midge::host
