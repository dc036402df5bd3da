#include "fault/buffer_map.h"

#include <algorithm>
#include <deque>

#include "analysis/fact_recorder.h"
#include "analysis/host_set_up.h"
#include "analysis/prepared_model.h"
#include "compiler/image.h"
#include "compiler/internal_ops.h"
#include "runtime/interpreter.h"
#include "runtime/lowering.h"
#include "runtime/resolver.h"
#include "support/failure.h"

namespace midge::host::fault {
namespace {

using namespace crash;

// Asks for the memory that a custom operator of the firmware does, and is never run.
struct StandIn {
  midge_op op;  // First, so that PrepareStandIn can find the rest.
  uint32_t scratch_bytes;
};

Outcome RunStandIn(Call& /*call*/) { return Outcome::kDone; }

bool PrepareStandIn(Node& node) {
  std::vector<Ref> operands;
  for (uint32_t i = 0; i < node.input_count(); ++i) operands.push_back(node.input(i).ref);
  for (uint32_t i = 0; i < node.output_count(); ++i) {
    Tensor output = node.output(i);
    MIDGE_TRY(node.Produce(output, output.shape));
    operands.push_back(output.ref);
  }
  const uint32_t scratch_bytes = reinterpret_cast<const StandIn&>(node.op()).scratch_bytes;
  operands.push_back(scratch_bytes != 0 ? node.Scratch(scratch_bytes) : Ref::kAbsent);
  return node.EmitStep({RunStandIn, "stand-in"}, &scratch_bytes, operands.data(),
                       {sizeof scratch_bytes, static_cast<uint16_t>(operands.size())});
}

constexpr Form kStandInForm = {PrepareStandIn, {kAnyType, kAnyType}};

// Behind TFLM's API, a node that reads an input of its graph overlaps nothing.
class TflmRules final : public Extension {
 public:
  explicit TflmRules(Settings& settings) : settings_(settings) {}

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override {
    const Vector<int32_t> ports = lowering.model.Inputs(lowering.subgraph);
    const Vector<int32_t> inputs = lowering.model.Array<int32_t>(node, field::node::kInputs);
    settings_.no_overlap = std::find_first_of(inputs.begin(), inputs.end(), ports.begin(),
                                              ports.end()) != inputs.end();
    return midge::Resolve(lowering.config.resolver, lowering.model, tensors, node, form);
  }

  uint32_t PlanActivations(Lowering& lowering) override { return lowering.arena.PlanActivations(); }

 private:
  Settings& settings_;
};

BufferMap MapOf(const ModelFacts& facts) {
  BufferMap map = {facts.buffers, {}, {}};
  for (const StepFacts& step : facts.steps) map.step_times.push_back(step.time);
  return map;
}

// Sets a model up on the host, with a stand-in for each custom operator that Midge lacks.
class Replica {
 public:
  Replica(std::string_view file, Isa isa, bool behind_tflm_api)
      : file_(file),
        known_(ModelIn(file), {false, true}),
        ops_(known_.get().ops, known_.get().ops + known_.get().count) {
    for (size_t i = midge_all_ops().count; i < ops_.size(); ++i) {
      ops_[i] = &stand_ins.emplace_back(StandIn{{ops_[i]->signature, &kStandInForm, 1}, 0}).op;
    }
    settings_.target.isa = isa;
    if (behind_tflm_api) settings_.extension = &tflm_rules_;
  }

  const PlanHeader& SetUp(Recorder* recorder = nullptr) {
    const auto set_up = [&] {
      const midge_config config = {file_.data(),  file_.size(),  {ops_.data(), ops_.size()},
                                   arena_.data(), arena_.size(), {}};
      return Setup(interpreter_, config, settings_);
    };
    midge_status status = GrowArena(arena_, std::max(arena_.size(), size_t{1} << 18), set_up);
    settings_.recorder = recorder;
    if (status.code == MIDGE_OK && recorder != nullptr) status = set_up();
    settings_.recorder = nullptr;
    if (status.code != MIDGE_OK) Fail("{}", Describe(interpreter_, status));
    return PlanOf(interpreter_);
  }

  // Seeks the scratch that makes the activations that large, and leaves none if there is no such.
  bool Fit(StandIn& stand_in, uint32_t activation_bytes) {
    uint32_t too_small = 0, enough = activation_bytes / kArenaAlignment;
    while (enough > too_small + 1) {
      const uint32_t middle = too_small + (enough - too_small) / 2;
      stand_in.scratch_bytes = middle * kArenaAlignment;
      (SetUp().activation_bytes < activation_bytes ? too_small : enough) = middle;
    }
    stand_in.scratch_bytes = enough * kArenaAlignment;
    if (SetUp().activation_bytes == activation_bytes) return true;
    stand_in.scratch_bytes = 0;
    return false;
  }

  ModelFacts Facts() {
    FactRecorder recorder;
    SetUp(&recorder);
    return recorder.Facts(interpreter_, ModelIn(file_));
  }

  std::deque<StandIn> stand_ins;

 private:
  std::string_view file_;
  CompilerResolver known_;
  std::vector<const midge_op*> ops_;
  Settings settings_;
  TflmRules tflm_rules_{settings_};
  midge_interpreter interpreter_ = {};
  AlignedBytes arena_;
};

std::optional<BufferMap> MapInterpreted(const CrashedModel& model, Isa isa, const ModelState& state,
                                        const ScratchSizes& scratch) {
  const uint32_t file_bytes = state.parts[kFile].bytes, wanted = state.parts[kActivations].bytes;
  // That API knows no length, and tells monitors of the file up to its first operator code.
  Model tables = ModelIn(model.file());
  const bool behind_tflm_api =
      file_bytes == static_cast<uint32_t>(tables.At(tables.codes, 0)) || file_bytes >= kMaxOffset;
  Replica replica(model.file(), isa, behind_tflm_api);
  const std::string running = model.OperatorOf(state.subgraph, state.node);
  std::deque<StandIn*> unknown;  // The running one first.
  for (StandIn& stand_in : replica.stand_ins) {
    const std::string name = stand_in.op.signature->custom_name;
    if (const auto given = scratch.find(name); given != scratch.end()) {
      stand_in.scratch_bytes = given->second;
    } else {
      unknown.insert(running == "custom " + name ? unknown.begin() : unknown.end(), &stand_in);
    }
  }

  const PlanHeader plan = replica.SetUp();
  if (replica.stand_ins.empty() && !behind_tflm_api &&
      plan.plan_bytes != state.parts[kPlan].bytes) {
    return std::nullopt;
  }
  constexpr size_t kMostSearches = 4;
  bool fits = plan.activation_bytes == wanted;
  for (size_t i = 0; !fits && i < std::min(unknown.size(), kMostSearches); ++i) {
    fits = replica.Fit(*unknown[i], wanted);
  }
  if (!fits) return std::nullopt;
  BufferMap map = MapOf(replica.Facts());
  for (const StandIn* stand_in : unknown) {
    map.assumed[stand_in->op.signature->custom_name] = stand_in->scratch_bytes;
  }
  return map;
}

// The record does not have the compiler's options, so this tries them.
std::optional<BufferMap> MapCompiled(std::string_view file, Isa isa, const ModelState& state) {
  const size_t ram_bytes = size_t{state.parts[kState].bytes} + state.parts[kActivations].bytes;
  const CompileOptions choices[] = {
      {Goal::kBalanced, {}}, {Goal::kSpeed, {}},          {Goal::kRam, {}},
      {Goal::kFlash, {}},    {Goal::kBalanced, {}, true}, {Goal::kBalanced, ram_bytes}};
  for (const CompileOptions& choice : choices) {
    SetUpOptions options;
    options.isa = isa;
    options.compile = choice;
    options.compile->accept_custom = true;
    const PreparedModel model("", file, options);
    const Image& image = *model.image();
    if (image.header.activation_bytes != state.parts[kActivations].bytes ||
        image.header.plan_bytes != state.parts[kPlan].bytes ||
        FingerprintOf(image.weights) != state.hash) {
      continue;
    }
    return MapOf(model.facts());
  }
  return std::nullopt;
}

}  // namespace

std::optional<BufferMap> MapBuffers(const CrashedModel& model, const Record& record,
                                    const ModelState& state, const ScratchSizes& scratch) {
  static_assert(static_cast<int>(Isa::kDsp) == 1 && static_cast<int>(Isa::kHelium) == 2 &&
                    static_cast<int>(Isa::kThumb1) == 3 && static_cast<int>(Isa::kRv32) == 4,
                "records store these numbers");
  const auto isa = static_cast<Isa>(record.kernels);
  if (isa > Isa::kRv32) return std::nullopt;
  try {
    return state.source_crc != 0 ? MapCompiled(model.file(), isa, state)
                                 : MapInterpreted(model, isa, state, scratch);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace midge::host::fault
