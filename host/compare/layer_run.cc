// The layers are seen by making each a further output, in a copy of the file. That needs nothing of
// the runtime, so it works alike on every target and in both modes.
#include "compare/layer_run.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "analysis/host_set_up.h"
#include "compiler/lowered.h"
#include "run/device_run.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Some of the work grows with the square of this.
constexpr size_t kMostLayers = 10000;

// Leaves out constants in disguise, such as dequantised weights, and what cannot be an output.
std::vector<int32_t> VisibleTensors(const PreparedModel& model, const ModelGraph& graph) {
  const Lowered lowered(model.file(), {{}, model.options().max_loop_turns});
  std::set<int32_t> constants;
  for (const auto& [index, tensor] : graph.tensors) {
    const Lowered::RecordedTensor* recorded = lowered.FindTensor(index);
    if (recorded ? lowered.ConstantAt(recorded->ref) != nullptr : tensor.stored_bytes != 0) {
      constants.insert(index);
    }
  }
  std::vector<int32_t> visible;
  for (const ModelGraph::Node& node : graph.nodes) {
    const auto is_constant = [&](int32_t index) { return constants.count(index) != 0; };
    if (node.family != Family::kControl &&
        std::all_of(node.inputs.begin(), node.inputs.end(), is_constant)) {
      constants.insert(node.outputs.begin(), node.outputs.end());
    }
    for (const int32_t index : node.outputs) {
      const Lowered::RecordedTensor* recorded = lowered.FindTensor(index);
      const ModelGraph::Tensor& tensor = graph.tensors.at(index);
      if (recorded && SpaceOf(recorded->ref) == kPendingSpace && !is_constant(index) &&
          tensor.type != NameOf(Type::kResource) && ElementCount(tensor.shape) != 0) {
        visible.push_back(index);
      }
    }
  }
  return visible;
}

// A FlatBuffer's links point forwards, so a new list can simply follow the file.
std::string WithOutputs(const PreparedModel& prepared, const std::vector<int32_t>& outputs) {
  Model model = ModelIn(prepared.file());
  const uint32_t link =
      model.PositionOf(model.Field(model.Subgraph(0), field::subgraph::kOutputs, sizeof link));
  std::string file(prepared.file());
  file.resize((file.size() + 3) / 4 * 4);
  const auto distance = static_cast<uint32_t>(file.size() - link);
  const auto count = static_cast<uint32_t>(outputs.size());
  std::memcpy(&file[link], &distance, sizeof distance);
  file.append(reinterpret_cast<const char*>(&count), sizeof count);
  return file.append(reinterpret_cast<const char*>(outputs.data()), count * sizeof(int32_t));
}

// `bytes` holds, for each step, each port in turn.
std::vector<Values> ValuesByPort(const std::vector<PortFacts>& ports, std::string_view bytes,
                                 size_t steps) {
  std::vector<Values> all;
  all.reserve(ports.size());
  for (size_t k = 0; k < ports.size(); ++k)
    all.emplace_back(ports[k], BytesOfPort(ports, k, steps, bytes));
  return all;
}

std::vector<Values> OutputsOf(PreparedModel& model, const Contender& where, const Feed& feed) {
  const size_t step_bytes = TotalBytes(model.facts().outputs);
  if (step_bytes > kMaxBytes / std::max<size_t>(feed.steps, 1)) {
    Fail("{}: {} steps make more than {} bytes to compare. Give at most {}.", model.name(),
         Grouped(feed.steps), Grouped(kMaxBytes), Counted(kMaxBytes / step_bytes, "step"));
  }
  if (!where.platform.emulated()) model.UseSimdKernels();
  const std::string bytes = where.platform.emulated()
                                ? RunOnDevice(where.platform, where.device, model, feed)
                                : RunOnHost(model, feed);
  return ValuesByPort(model.facts().outputs, bytes, feed.steps);
}

}  // namespace

LayerRun RunLayers(const Contender& contender, const Feed& feed) {
  PreparedModel& model = contender.model;
  LayerRun run = {std::move(ReadModelGraphs(model).at(0)), {}, {}};
  if (run.graph.outputs.empty()) Fail("{} has no outputs, so nothing to compare.", model.name());
  const std::vector<int32_t> visible = VisibleTensors(model, run.graph);
  if (visible.size() > kMostLayers) {
    Fail("{} has {} layers, and at most {} can be compared. Compare a part of it.", model.name(),
         Grouped(visible.size()), Grouped(kMostLayers));
  }
  run.outputs = OutputsOf(model, contender, feed);

  const auto keep = [&](const std::vector<int32_t>& indices, std::vector<Values> values) {
    for (size_t k = 0; k < indices.size(); ++k)
      run.tensors.emplace(indices[k], std::move(values[k]));
  };
  keep(run.graph.inputs, ValuesByPort(model.facts().inputs, feed.bytes, feed.steps));
  if (visible.empty()) return run;

  SetUpOptions options = model.options();
  if (options.compile) options.compile = {options.compile->goal, std::nullopt, true};
  PreparedModel opened(model.name() + ", with every layer kept", WithOutputs(model, visible),
                       options);
  keep(visible, OutputsOf(opened, contender, feed));
  return run;
}

}  // namespace midge::host
