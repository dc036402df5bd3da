#include "compiler/lowered.h"

#include <algorithm>

#include "compiler/internal_ops.h"
#include "kernels/fixed_point.h"
#include "runtime/interpreter.h"
#include "support/failure.h"

namespace midge::host {
namespace {

char* Allocate(size_t bytes) {
  void* memory =
      std::aligned_alloc(kArenaAlignment, (bytes / kArenaAlignment + 1) * kArenaAlignment);
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<char*>(memory);
}

}  // namespace

Lowered::Lowered(std::string_view file, const LoweringOptions& options)
    : file_size_(file.size()), file_(Allocate(file.size())) {
  std::copy(file.begin(), file.end(), file_.get());
  const CompilerResolver resolver(model(), {true, options.accept_custom});
  midge_config config = {file_.get(), file_size_, resolver.get(), nullptr, 0, {}};
  config.options.max_loop_turns = options.max_loop_turns;
  Settings settings = options.settings;
  settings.recorder = this;

  for (config.arena_size = 4 * file_size_ + (size_t{1} << 20);;) {
    steps.clear();
    reset_steps.clear();
    buffers.clear();
    overlaps.clear();
    tables.clear();
    tensors.clear();
    arena_.reset(Allocate(config.arena_size));
    config.arena = arena_.get();
    const midge_status status = Setup(interpreter_, config, settings);
    if (status.code == MIDGE_OK) break;
    if (status.code != MIDGE_ARENA_TOO_SMALL || config.arena_size > kMaxOffset) {
      char text[1024];
      midge_describe(&interpreter_, &status, text, sizeof text);
      Fail("{}", text);
    }
    config.arena_size = status.detail == MIDGE_NEED_EXACT ? static_cast<size_t>(status.needed)
                                                          : config.arena_size * 4;
  }
  interpreter_.resolver_ = {};
}

Model Lowered::model() const {
  return {reinterpret_cast<const uint8_t*>(file_.get()), static_cast<uint32_t>(file_size_)};
}

size_t Lowered::ram_bytes() const {
  return size_t{PlanOf(interpreter_).state_bytes} + PlanOf(interpreter_).activation_bytes;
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
