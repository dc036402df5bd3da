#include "compiler/lowered.h"

#include <algorithm>

#include "compiler/internal_ops.h"
#include "diagnose/checked/map_builder.h"
#include "kernels/fixed_point.h"
#include "runtime/interpreter.h"
#include "support/failure.h"

namespace midge::host {

Lowered::Lowered(std::string_view file, const LoweringOptions& options) : file_(file) {
  const CompilerResolver resolver(model(), {true, options.accept_custom});
  Settings settings = options.settings;
  settings.recorder = this;

  const midge_status status = GrowArena(arena_, 4 * file.size() + (size_t{1} << 20), [&] {
    steps.clear();
    reset_steps.clear();
    buffers.clear();
    overlaps.clear();
    tables.clear();
    tensors.clear();
    midge_config config = {file_.data(),  file_.size(),  resolver.get(),
                           arena_.data(), arena_.size(), {}};
    config.options.max_loop_turns = options.max_loop_turns;
    return (options.checked ? SetupMapped : Setup)(interpreter_, config, settings);
  });
  if (status.code != MIDGE_OK) Fail("{}", Describe(interpreter_, status));
  interpreter_.resolver_ = {};
}

size_t Lowered::ram_bytes() const {
  const midge_layout layout = midge_layout_of(&interpreter_);
  return layout.state.bytes + layout.activations.bytes;
}

const Lowered::RecordedTensor* Lowered::FindTensor(int32_t index) const {
  const auto found = tensors.find(index);
  return found != tensors.end() ? &found->second : nullptr;
}

const char* Lowered::ConstantAt(Ref ref) const {
  if (SpaceOf(ref) != kModelSpace && SpaceOf(ref) != kPlanSpace) return nullptr;
  return reinterpret_cast<const char*>(interpreter_.spaces_[SpaceOf(ref)]) + OffsetOf(ref);
}

void Lowered::OnTensor(int32_t subgraph, const Tensor& tensor) {
  if (subgraph != 0) return;
  tensors[tensor.index] = {{tensor.shape.begin(), tensor.shape.end()}, tensor.ref};
}

void Lowered::OnMemory(Ref place, uint32_t bytes) {
  if (SpaceOf(place) == kPlanSpace) tables[place] = std::max(tables[place], bytes);
}

void Lowered::OnStep(const RecordedStep& step) {
  (step.runs_on_reset ? reset_steps : steps)
      .push_back({step.kernel,
                  {reinterpret_cast<const char*>(step.params.data), step.params.size},
                  step.macs,
                  step.time});
}

void Lowered::OnJump(uint32_t from, uint32_t to) { steps[from].jump_target = to; }

void Lowered::OnOverlap(Ref output, Ref input, uint32_t lead) {
  overlaps.push_back({OffsetOf(output), OffsetOf(input), lead});
}

void Lowered::OnBuffer(const RecordedBuffer& buffer) { buffers.push_back(buffer); }

}  // namespace midge::host
