#include "analysis/slow_spots.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/model_graph.h"
#include "analysis/stored_nodes.h"
#include "support/text.h"

namespace midge::host {
namespace {

using Code = BuiltinCode;
using Node = ModelGraph::Node;
using Rows = std::set<size_t>;

bool IsOneOf(Code code, std::initializer_list<Code> codes) {
  return std::find(codes.begin(), codes.end(), code) != codes.end();
}

// The nodes of each kind of slow spot, over all subgraphs.
struct Suspects {
  Rows float_layers, round_trips, float_islands, float_ports, activations;
};

class GraphSearch {
 public:
  // `running` has the nodes that take any step.
  GraphSearch(const ModelGraph& graph, const Rows& running) : graph_(graph), running_(running) {
    for (const int32_t output : graph.outputs) ++uses_[output];
    for (const Node& node : graph.nodes) {
      for (const int32_t input : node.inputs) ++uses_[input];
      for (const int32_t output : node.outputs) writers_[output] = &node;
    }
  }

  void AddTo(Suspects& suspects, bool is_main) {
    for (const Node& node : graph_.nodes) {
      if (node.inputs.empty() || node.outputs.empty()) continue;
      TraceOrigins(node);
      if (!running_.count(node.row)) continue;
      if (ComputesInFloat(node)) suspects.float_layers.insert(node.row);
      if (CouldBeFused(node)) suspects.activations.insert(node.row);
      if (IsOneOf(node.code, {Code::QUANTIZE, Code::DEQUANTIZE})) Judge(node, suspects, is_main);
    }
  }

 private:
  // The conversion that a tensor's values last went through.
  struct Origin {
    const Node* conversion;
    bool computed_since;
  };

  bool IsFloat(int32_t tensor) const { return graph_.tensors.at(tensor).type == "float32"; }
  bool IsConstant(int32_t tensor) const { return graph_.tensors.at(tensor).stored_bytes != 0; }

  bool ComputesInFloat(const Node& node) const {
    if (node.family == Family::kConversion || node.family == Family::kLayout ||
        node.family == Family::kControl) {
      return false;
    }
    return IsFloat(node.inputs[0]) || IsFloat(node.outputs[0]);
  }

  bool CouldBeFused(const Node& node) const {
    if (!IsOneOf(node.code, {Code::RELU, Code::RELU6, Code::RELU_N1_TO_1})) return false;
    const auto writer = writers_.find(node.inputs[0]);
    return writer != writers_.end() && uses_.at(node.inputs[0]) == 1 &&
           writer->second->activation.empty() &&
           IsOneOf(writer->second->code,
                   {Code::CONV_2D, Code::DEPTHWISE_CONV_2D, Code::TRANSPOSE_CONV,
                    Code::FULLY_CONNECTED, Code::AVERAGE_POOL_2D, Code::MAX_POOL_2D, Code::ADD,
                    Code::SUB, Code::MUL, Code::DIV});
  }

  // An origin passes through layout nodes, and through computation for as long as that is in float.
  void TraceOrigins(const Node& node) {
    if (IsOneOf(node.code, {Code::QUANTIZE, Code::DEQUANTIZE})) {
      if (!IsConstant(node.inputs[0])) origins_[node.outputs[0]] = {&node, false};
      return;
    }
    // A concatenation's inputs have to be brought to one scale, which is no stray conversion.
    const bool moves = node.family == Family::kLayout && node.code != Code::CONCATENATION;
    for (const int32_t input : node.inputs) {
      const auto found = origins_.find(input);
      if (found == origins_.end()) continue;
      const Origin origin = {found->second.conversion, found->second.computed_since || !moves};
      for (const int32_t output : node.outputs) {
        if (moves || (IsFloat(input) && IsFloat(output))) origins_.emplace(output, origin);
      }
    }
  }

  void Judge(const Node& node, Suspects& suspects, bool is_main) const {
    const auto origin = origins_.find(node.inputs[0]);
    const auto has = [](const std::vector<int32_t>& ports, int32_t tensor) {
      return std::find(ports.begin(), ports.end(), tensor) != ports.end();
    };
    if (origin != origins_.end()) {
      (origin->second.computed_since ? suspects.float_islands : suspects.round_trips)
          .insert({origin->second.conversion->row, node.row});
    } else if (is_main && ((IsFloat(node.inputs[0]) && has(graph_.inputs, node.inputs[0])) ||
                           (IsFloat(node.outputs[0]) && has(graph_.outputs, node.outputs[0])))) {
      suspects.float_ports.insert(node.row);
    }
  }

  const ModelGraph& graph_;
  const Rows& running_;
  std::map<int32_t, size_t> uses_;
  std::map<int32_t, const Node*> writers_;
  std::map<int32_t, Origin> origins_;
};

uint64_t MacsOf(const ModelFacts& facts, const Rows& rows) {
  uint64_t macs = 0;
  for (const StepFacts& step : facts.steps) macs += rows.count(step.node) ? step.macs : 0;
  return macs;
}

// Layers that hold a twentieth of the work or more, and miss this core's tuned kernels.
Rows PortableLayers(const ModelFacts& facts, uint64_t all_macs, const Rows& float_layers) {
  Rows rows;
  for (const StepFacts& step : facts.steps) {
    if (step.node != StepFacts::kNoNode && step.macs > 0 && step.macs >= all_macs / 20 &&
        StartsWith(step.kernel, "portable::") && !float_layers.count(step.node)) {
      rows.insert(step.node);
    }
  }
  return rows;
}

std::string Named(const ModelFacts& facts, const Rows& rows) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> labels;
  for (const size_t row : rows) {
    if (labels.size() == kMostNamed) {
      return fmt::format("{} and {} more", Join(labels, ", "), rows.size() - kMostNamed);
    }
    labels.push_back(NodeMention(facts.nodes[row]));
  }
  return Join(labels, ", ");
}

}  // namespace

std::vector<SlowSpot> FindSlowSpots(const PreparedModel& model, const Platform& platform) {
  const ModelFacts& facts = model.facts();
  Rows running;
  for (const StepFacts& step : facts.steps) running.insert(step.node);
  Suspects suspects;
  for (const auto& [index, graph] : ReadModelGraphs(model)) {
    GraphSearch(graph, running).AddTo(suspects, index == 0);
  }

  std::vector<SlowSpot> spots;
  const auto add = [&](std::string_view kind, const Rows& rows, const std::string& cause,
                       std::string_view remedy) {
    if (rows.empty()) return;
    spots.push_back({kind,
                     {rows.begin(), rows.end()},
                     fmt::format("{}: {}. {}", cause, Named(facts, rows), remedy)});
  };
  const uint64_t all_macs = MacsOf(facts, running),
                 float_macs = MacsOf(facts, suspects.float_layers);
  add("float_layers", suspects.float_layers,
      float_macs == 0 ? "float32 layers"
                      : fmt::format("float32 layers, with {}% of the multiply-accumulates",
                                    100 * float_macs / all_macs),
      float_macs == 0 && all_macs != 0
          ? "The rest is quantised, so the converter may have no integer form for these."
          : "Quantise the model to full int8, with calibration data.");
  add("quantize_pair", suspects.round_trips, "a QUANTIZE or DEQUANTIZE straight after another",
      "Remove the pair, which often comes from fake-quantisation layers or joined models.");
  add("quantize_pair", suspects.float_islands, "DEQUANTIZE and QUANTIZE round float layers",
      "Replace the layers between them with ones that the converter can quantise.");
  add("float_ports", suspects.float_ports, "float inputs or outputs, converted on every invoke",
      "Convert with integer inference_input_type and inference_output_type.");
  add("unfused_activation", suspects.activations, "activations that run as layers of their own",
      "Make each the activation of the layer before it, which costs nothing.");
  if (platform.isa != Isa::kPortable) {
    add("portable_kernel", PortableLayers(facts, all_macs, suspects.float_layers),
        fmt::format("heavy layers with no tuned kernel on {}", platform.name),
        "`midge bench` shows their cost; int8 with ordinary shapes is tuned best.");
  }
  return spots;
}

}  // namespace midge::host
