#include "preserving_run.h"

#include "kernels/fixed_point.h"
#include "runtime/interpreter.h"
#include "runtime/resolver.h"
#include "runtime/scope.h"

namespace midge::python {
namespace {

PreservingRun::Record RecordOf(const Scope& scope, int32_t index) {
  Lowering& lowering = scope.lowering();
  const Tensor tensor = scope.Read(index);
  // A tensor that fails its checks only now is one that nothing uses.
  lowering.interpreter.failure_ = {};
  if (!tensor.present()) return {};

  Ref place = tensor.ref;
  if (const Buffer* buffer = lowering.BufferOf(place)) {
    const uint32_t header = tensor.varying() ? sizeof(VaryingHeader) : 0;
    place = MakeRef(kActivationSpace, buffer->offset + header);
  }
  return {tensor.type, {tensor.shape.begin(), tensor.shape.end()}, place, tensor.bytes()};
}

class SeparateBuffers final : public Extension {
 public:
  explicit SeparateBuffers(PreservingRun::Records& records) : records_(records) {}

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override {
    return midge::Resolve(lowering.config.resolver, lowering.model, tensors, node, form);
  }

  uint32_t PlanActivations(Lowering& lowering) override {
    if (!lowering.arena.has_workspace()) return lowering.arena.PlanActivations();
    const Buffers buffers = lowering.arena.buffers();
    uint32_t total = 0;
    for (uint32_t i = 0; i < buffers.size(); ++i) {
      buffers[i].offset = total & kMaxOffset;
      total = AddBytes(total, buffers[i].bytes);
    }
    if (!lowering.failed()) RecordTensors(lowering);
    return total;
  }

 private:
  void RecordTensors(Lowering& lowering) {
    records_.assign(lowering.model.subgraphs.size(), {});
    for (uint32_t subgraph = 0; subgraph < records_.size(); ++subgraph) {
      const Scope scope(lowering, subgraph, nullptr);
      for (uint32_t i = 0; i < lowering.model.Tensors(subgraph).size(); ++i) {
        records_[subgraph].push_back(RecordOf(scope, static_cast<int32_t>(i)));
      }
    }
  }

  PreservingRun::Records& records_;
};

}  // namespace

PreservingRun::PreservingRun(const host::PreparedModel& model) {
  SeparateBuffers extension(records_);
  Settings settings;
  settings.extension = &extension;
  settings.no_overlap = true;
  midge_config config = {};
  config.model = model.file().data();
  config.model_size = model.file().size();
  config.resolver = midge_all_ops();
  config.options.max_loop_turns = model.options().max_loop_turns;

  // Set-up refuses a need above kMaxOffset, which ends the growth.
  midge_status status = {};
  size_t bytes = model.facts().arena_bytes;
  do {
    arena_.assign(bytes / sizeof(Block) + 1, {});
    config.arena = arena_.data();
    config.arena_size = arena_.size() * sizeof(Block);
    status = Setup(interpreter_, config, settings);
    bytes = static_cast<size_t>(status.needed);
  } while (status.code == MIDGE_ARENA_TOO_SMALL);
  model.Require(status);
}

std::string_view PreservingRun::DataOf(const Record& record) const {
  const uint8_t* data = interpreter_.spaces_[SpaceOf(record.place)] + OffsetOf(record.place);
  return {reinterpret_cast<const char*>(data), record.bytes};
}

}  // namespace midge::python
