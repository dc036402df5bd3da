#include "check/soundness.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model_graph.h"
#include "analysis/model_notes.h"
#include "analysis/slow_spots.h"
#include "analysis/stored_nodes.h"
#include "runtime/resolver.h"
#include "support/text.h"

namespace midge::host {
namespace {

using Remarks = std::vector<std::string>;

// It passes if there is nothing to remark.
Finding Remarked(std::string_view topic, std::string summary, Remarks remarks) {
  constexpr size_t kMostShown = 10;
  if (const size_t count = remarks.size(); count > kMostShown) {
    remarks.resize(kMostShown);
    remarks.push_back(fmt::format("and {} more.", count - kMostShown));
  }
  const Verdict verdict = remarks.empty() ? Verdict::kPassed : Verdict::kWarning;
  return {topic, verdict, std::move(summary), std::move(remarks)};
}

void RemarkOnOpenSizes(const PreparedModel& prepared, Remarks& remarks) {
  Model model = ModelIn(prepared.file());
  const Vector<int32_t> inputs = model.Inputs(0);
  for (uint32_t k = 0; k < inputs.size(); ++k) {
    const Shape signature =
        model.Array<int32_t>(TensorTable(model, 0, inputs[k]), field::tensor::kShapeSignature);
    // An open batch size is how Keras exports by default, and 1 is what its users mean.
    if (signature.size() < 2 || std::count(signature.begin() + 1, signature.end(), -1) == 0)
      continue;
    remarks.push_back(fmt::format(
        "input {} was exported with an open size, and runs only with the stored shape {}. If that "
        "is not what you feed, export it with a fixed shape.",
        k, TupleText(prepared.facts().inputs[k].shape)));
  }
}

void RemarkOnNode(Model& model, const NodeFacts& facts, const ModelGraph& graph,
                  const ModelGraph::Node& node, Remarks& remarks) {
  const auto remark = [&](std::string_view text) {
    remarks.push_back(fmt::format("{} {}", NodeMention(facts), text));
  };
  const Table table = NodeTable(model, facts);
  uint32_t form = 0;
  const midge_op* op = Resolve(midge_all_ops(), model,
                               model.Tensors(static_cast<uint32_t>(facts.subgraph)), table, form);
  if (op == nullptr || node.inputs.empty() || node.outputs.empty()) return;

  const OptionsType wanted = op->signature->options;
  const auto stored = model.Scalar<OptionsType>(table, field::node::kOptionsType);
  if (wanted != OptionsType::kNone && stored != OptionsType::kNone && stored != wanted) {
    remark("has another operator's options, so it runs with the defaults. Convert it again.");
  }
  const ModelGraph::Tensor& input = graph.tensors.at(node.inputs[0]);
  const ModelGraph::Tensor& output = graph.tensors.at(node.outputs[0]);
  if (node.code == BuiltinCode::ADD && output.type == "int32" && !node.activation.empty()) {
    remark("ignores its fused activation on int32, as TFLM does. Clamp with MAXIMUM instead.");
  }
  if (node.code == BuiltinCode::RELU6 && input.type != "float32" &&
      (input.scale != output.scale || input.zero_point != output.zero_point)) {
    remark(
        "has other quantisation on its output than on its input, but does not rescale, as in TFLM. "
        "Fuse it into the layer before it, or use RELU and MINIMUM.");
  }
  if (node.code == BuiltinCode::SOFTMAX && stored == wanted &&
      model.Scalar<float>(model.Child(table, field::node::kOptions), 0) == 0) {
    remark("has a beta of 0, so its outputs are all equal. It is usually 1.");
  }
}

}  // namespace

Finding CheckMetadata(const PreparedModel& model) {
  const ModelNotes notes = ReadModelNotes(model.file());
  Remarks remarks;
  for (const std::string& fault : notes.faults) {
    remarks.push_back(fmt::format("the metadata is damaged: {}. Convert the model again.", fault));
  }
  for (const ModelNotes::Entry& entry : notes.metadata) {
    if (entry.name != "OfflineMemoryAllocation") continue;
    remarks.emplace_back(
        "it has an offline memory plan, which only the TFLM layer follows. The arena here is from "
        "Midge's own plan.");
  }
  for (const ModelNotes::Signature& signature : notes.signatures) {
    if (signature.subgraph == 0) continue;
    remarks.push_back(fmt::format(
        "an invoke runs subgraph 0, never the signature \"{}\". Export that as a model of its own.",
        signature.key));
  }
  RemarkOnOpenSizes(model, remarks);

  std::string summary = notes.converter_version.empty()
                            ? "no converter version"
                            : "converted by TensorFlow " + notes.converter_version;
  if (!notes.min_runtime_version.empty()) summary += ", for runtime " + notes.min_runtime_version;
  return Remarked("metadata", summary, remarks);
}

Finding CheckOptions(const PreparedModel& prepared) {
  Model model = ModelIn(prepared.file());
  const std::vector<NodeFacts>& nodes = prepared.facts().nodes;
  Remarks remarks;
  for (const auto& [index, graph] : ReadModelGraphs(prepared)) {
    for (const auto& node : graph.nodes) RemarkOnNode(model, nodes[node.row], graph, node, remarks);
  }
  return Remarked("options", "valid in " + Counted(nodes.size(), "node"), remarks);
}

Finding CheckAlignment(const PreparedModel& prepared, const std::string& unaligned_array) {
  if (prepared.image()) return {"alignment", Verdict::kPassed, "the compiler aligns the weights"};
  Remarks remarks;
  if (!unaligned_array.empty()) {
    remarks.push_back(fmt::format(
        "the array {} is declared with no alignment, so whether it works is up to the linker. Put "
        "alignas(16) before it, or use `midge embed`.",
        unaligned_array));
  }
  Model model = ModelIn(prepared.file());
  for (const auto& [subgraph, graph] : ReadModelGraphs(prepared)) {
    for (const auto& [index, tensor] : graph.tensors) {
      const Table table = TensorTable(model, subgraph, index);
      if (tensor.stored_bytes == 0 ||
          BitsOf(model.Scalar<Type>(table, field::tensor::kType)) != 64) {
        continue;
      }
      const Bytes data = model.BufferData(model.Scalar<uint32_t>(table, field::tensor::kBuffer));
      if (model.PositionOf(data.data) % 8 == 0) continue;
      remarks.push_back(fmt::format(
          "tensor {} is {} but not aligned to 8 bytes in the file, so set-up copies its {} to the "
          "arena. `midge compile` needs no copy.",
          index, tensor.type, Counted(data.size, "byte")));
    }
  }
  return Remarked("alignment", "the sizes here hold for a model and an arena aligned to 16 bytes",
                  remarks);
}

Finding CheckSpeed(const PreparedModel& model, const Platform& platform) {
  Remarks remarks;
  JsonList spots;
  for (const SlowSpot& spot : FindSlowSpots(model, platform)) {
    remarks.push_back(spot.text);
    JsonList nodes;
    for (const size_t row : spot.nodes) {
      const NodeFacts& node = model.facts().nodes[row];
      nodes.emplace_back(JsonObject{{"subgraph", node.subgraph}, {"node", node.index}});
    }
    spots.emplace_back(JsonObject{{"kind", spot.kind}, {"nodes", nodes}});
  }
  Finding finding =
      Remarked("speed",
               spots.empty() ? "no float layer, stray conversion or unfused activation"
                             : Counted(spots.size(), "slow spot"),
               remarks);
  finding.figures = {{"slow_spots", spots}};
  return finding;
}

}  // namespace midge::host
