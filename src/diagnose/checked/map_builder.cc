#include "diagnose/checked/map_builder.h"

#include "diagnose/checked/checker.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/jump.h"
#include "runtime/resolver.h"

namespace midge {
namespace {

constexpr uint32_t kForever = UINT32_MAX;

// From the first byte of any buffer to the last. The file's own size may be unknown.
void FindWeights(Model model, BufferMap& map) {
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;
  for (uint32_t i = 0; i < model.buffers.size(); ++i) {
    const Bytes buffer = model.BufferData(i);
    if (buffer.size == 0) continue;
    start = Min(start, model.PositionOf(buffer.data) & ~3U);
    end = Max(end, model.PositionOf(buffer.data) + buffer.size);
  }
  map.weights_offset = Min(start, end);
  map.weights_bytes = end - map.weights_offset;
}

// With no overlap a buffer has no lead, so that field leads to its record.
Mapped* RecordOf(Lowering& lowering, Ref ref) {
  const Buffer* buffer = lowering.BufferOf(ref);
  return buffer != nullptr ? &lowering.arena.At<Mapped>(buffer->lead) : nullptr;
}

Mapped* FindState(Lowering& lowering, MappedList<Mapped> records, Ref place) {
  if (SpaceOf(place) != kStateSpace) return nullptr;
  for (Mapped& record : records) {
    if (!lowering.AddWork(1)) break;
    if (record.place == place) return &record;
  }
  return nullptr;
}

// The next turn needs what this one took from outside the loop.
void KeepThroughLoop(MappedList<Mapped> records, uint32_t start, uint32_t end) {
  for (Mapped& record : records) {
    const bool from_outside = record.first < start || record.has(Mapped::kInput);
    if (from_outside && record.last >= start) record.last = Max(record.last, end);
  }
}

}  // namespace

midge_status MapBuilder::Setup(midge_interpreter& interpreter, midge_config config,
                               Settings settings) {
  // Inputs keep their place, or their guards could not stay while the application writes them.
  keep_inputs_ = config.options.keep_inputs;
  config.options.keep_inputs = true;
  settings.extension = this;
  settings.single_attempt = settings.no_overlap = true;
  settings.guard_bytes = 2 * kGuardBytes;
  draft_ = {};
  const midge_status status = midge::Setup(interpreter, config, settings);
  if (status.code != MIDGE_OK) return status;

  // The checker's room was counted with the activations.
  const uint32_t room = draft_.map.checker_bytes;
  reinterpret_cast<PlanHeader*>(interpreter.spaces_[kPlanSpace])->activation_bytes -= room;
  interpreter.spaces_[kStateSpace] += room;
  interpreter.spaces_[kActivationSpace] += room;
  return Reset(interpreter);
}

// Each attempt has a mode of its own.
MapBuilder::Draft& MapBuilder::DraftOf(const Lowering& lowering) {
  if (draft_.mode != lowering.arena.mode()) draft_ = {lowering.arena.mode(), {}, nullptr, {}, 0};
  return draft_;
}

Mapped* MapBuilder::Add(Lowering& lowering, Mapped::Kind kind, Ref place, uint32_t bytes) {
  Draft& draft = DraftOf(lowering);
  ++draft.map.count;
  if (kind == Mapped::kCaller) ++draft.map.caller_count;
  auto* record = reinterpret_cast<Mapped*>(lowering.arena.Allocate(sizeof(Mapped), 4, false));
  draft.unnamed = Ref::kAbsent;
  if (record != nullptr) {
    *record = {
        0, place, Ref::kAbsent, bytes, kForever, 0, -1, lowering.subgraph, lowering.node, kind, 0,
        0, 0};
    if (record->lasts()) {
      record->first = 0;
      record->last = kForever;
    }
    (draft.newest != nullptr ? draft.newest->next : draft.map.first) =
        OffsetOf(lowering.arena.RefOf(record));
  }
  return draft.newest = record;
}

const midge_op* MapBuilder::Resolve(Lowering& lowering, Tables tensors, Table node,
                                    uint32_t& form) {
  return midge::Resolve(lowering.config.resolver, lowering.model, tensors, node, form);
}

void MapBuilder::BeforeMemory(Lowering& lowering, Space space, uint32_t bytes) {
  const bool state = space == kStateSpace;
  if (state) lowering.SkipState(2 * kGuardBytes);
  const Ref place =
      MakeRef(space, state ? lowering.state_bytes() & kMaxOffset : lowering.arena.buffer_count());
  Add(lowering, state ? Mapped::kState : Mapped::kActivation, place, bytes);
  draft_.unnamed = place;
  draft_.unnamed_subgraph = lowering.subgraph;
}

void MapBuilder::OnTensor(Lowering& lowering, const Tensor& tensor, uint32_t subgraph) {
  Draft& draft = DraftOf(lowering);
  const bool owns = tensor.ref == draft.unnamed && subgraph == draft.unnamed_subgraph;
  Mapped* record = owns ? draft.newest : Add(lowering, Mapped::kAlias, tensor.ref, tensor.bytes());
  draft.unnamed = Ref::kAbsent;
  if (record == nullptr) return;
  record->subgraph = static_cast<uint16_t>(subgraph);
  record->tensor = tensor.index;
  record->type = static_cast<uint8_t>(tensor.type);
  if (tensor.varying()) record->flags = Mapped::kVarying;
  const auto plan = reinterpret_cast<uintptr_t>(&lowering.arena.At<uint8_t>(0));
  if (reinterpret_cast<uintptr_t>(tensor.shape.raw()) - plan < lowering.arena.plan_bytes()) {
    record->shape = lowering.arena.RefOf(tensor.shape.raw());
  }
}

uint32_t MapBuilder::LeaveFirstGuard(Lowering& lowering, uint32_t activation_bytes) {
  const Arena& arena = lowering.arena;
  for (uint32_t i = 0; i < arena.buffer_count() && arena.has_workspace(); ++i) {
    Buffer& buffer = arena.buffers()[i];
    if (buffer.bytes != 0) buffer.offset += kGuardBytes;
  }
  return AddBytes(activation_bytes, kGuardBytes);
}

uint32_t MapBuilder::Place(Lowering& lowering) {
  // Set-up forgives a missing version whenever there is an extension.
  Model& model = lowering.model;
  if (model.Scalar<uint32_t>(model.Root(), field::model::kVersion) != kSchemaVersion) {
    lowering.Fail(Reason::kWrongSchemaVersion, kSchemaVersion, 0);
  }
  return LeaveFirstGuard(lowering, lowering.arena.PlanActivations());
}

uint32_t MapBuilder::PlanActivations(Lowering& lowering) {
  if (lowering.state_bytes() != 0) lowering.SkipState(kGuardBytes);
  const uint32_t bytes = Place(lowering);
  BufferMap& map = DraftOf(lowering).map;
  if (!lowering.Within(Reason::kTooMuchWork, map.count, kMaxWork)) return 0;
  map.checker_bytes = Checker::BytesFor(
      map.count, lowering.model.Inputs(0).size() + lowering.model.Outputs(0).size());
  FindWeights(lowering.model, map);
  auto* stored = reinterpret_cast<BufferMap*>(lowering.arena.Allocate(sizeof map, 4, false));
  if (stored != nullptr && !lowering.failed()) {
    *stored = map;
    lowering.arena.At<PlanHeader>(0).buffer_map = OffsetOf(lowering.arena.RefOf(stored));
    FindLifetimes(lowering);
  }
  return AddBytes(bytes, map.checker_bytes);
}

// In steps, which is all that a monitor knows. Each lies within the lifetime that was planned for.
void MapBuilder::FindLifetimes(Lowering& lowering) const {
  Arena& arena = lowering.arena;
  const MappedList<Mapped> records(&arena.At<uint8_t>(0), draft_.map.first);
  for (Mapped& record : records) {
    if (record.kind != Mapped::kActivation) continue;
    lowering.BufferOf(record.place)->lead = OffsetOf(arena.RefOf(&record));
  }

  const PlanHeader& header = arena.At<PlanHeader>(0);
  const Port* ports = &arena.At<Port>(sizeof header);
  for (uint32_t port = 0; port < uint32_t{header.input_count} + header.output_count; ++port) {
    const bool input = port < header.input_count;
    Mapped* record = RecordOf(lowering, ports[port].data);
    if (record == nullptr) record = FindState(lowering, records, ports[port].data);
    if (record == nullptr) continue;
    record->flags |= input ? Mapped::kInput : Mapped::kOutput;
    if (input) record->first = 0;
    if (!input || keep_inputs_) record->last = kForever;
  }

  uint32_t index = 0;
  for (uint32_t at = header.first_step; at != 0; at = arena.At<Step>(at).next, ++index) {
    const Step& step = arena.At<Step>(at);
    for (uint32_t i = 0; i < step.operand_count; ++i) {
      Mapped* record = RecordOf(lowering, step.operands()[i]);
      if (record == nullptr) continue;
      record->first = Min(record->first, index);
      record->last = Max(record->last, index);
    }
    if (arena.KernelAt(step.kernel) == portable::Repeat &&
        lowering.AddWork(draft_.map.count / 16)) {
      KeepThroughLoop(records, static_cast<const portable::JumpParams*>(step.params())->index,
                      index);
    }
  }

  for (Mapped& record : records) {
    if (const Buffer* buffer = lowering.BufferOf(record.place)) record.place = PlaceOf(*buffer);
  }
}

midge_status SetupMapped(midge_interpreter& interpreter, const midge_config& config,
                         const Settings& settings) {
  return MapBuilder().Setup(interpreter, config, settings);
}

midge_status SetupChecked(midge_interpreter& interpreter, const midge_config& config,
                          const Settings& settings) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  return Checker::SetUpAndLeave(interpreter, false, [&](midge_interpreter& made) {
    return SetupMapped(made, config, settings);
  });
}

}  // namespace midge
