#include "checks.h"

#include "custom_nodes.h"
#include "diagnose/checked/checker.h"
#include "diagnose/checked/map_builder.h"
#include "midge/checked.h"
#include "model_access.h"
#include "placement.h"

namespace midge::tflm {
namespace {

// Checked mode follows no offline plan, so that one's space is free.
constexpr uint8_t kPersistentSpace = kOfflineSpace;

Session& SessionOf(const midge_interpreter& interpreter) {
  static_assert(offsetof(Session, interpreter) == 0);
  return reinterpret_cast<Session&>(const_cast<midge_interpreter&>(interpreter));
}

class CheckedLoader final : public MapBuilder {
 public:
  CheckedLoader(Session& session, Extension& loader) : session_(session), loader_(loader) {}

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override {
    return loader_.Resolve(lowering, tensors, node, form);
  }

 private:
  uint32_t Place(Lowering& lowering) override {
    uint8_t* start = session_.allocator->arena().start();
    lowering.interpreter.spaces_[kPersistentSpace] = start;
    for (GuardedBuffer* at = session_.guarded_buffers; at != nullptr; at = at->next) {
      const Ref place = MakeRef(kPersistentSpace, static_cast<uint32_t>(at->data() - start));
      Own(Add(lowering, Mapped::kPersistent, place, at->bytes), at->subgraph, at->node);
    }
    const CustomNodes* nodes = session_.custom_nodes;
    for (const auto* at = nodes != nullptr ? nodes->first() : nullptr; at != nullptr;
         at = at->next) {
      if (at->callees == nullptr) continue;
      Own(Add(lowering, Mapped::kCaller, Ref::kAbsent, 0), at->subgraph, at->index);
    }
    return loader_.PlanActivations(lowering);
  }

  static void Own(Mapped* record, uint16_t subgraph, uint16_t node) {
    if (record == nullptr) return;
    record->subgraph = subgraph;
    record->node = node;
  }

  Session& session_;
  Extension& loader_;
};

midge_status SetUp(Session& session, const midge_config& config, Extension& loader) {
  // Guards lie in the arena only.
  session.place_in_regions = nullptr;
  session.plan_in_regions = nullptr;
  return CheckedLoader(session, loader).Setup(session.interpreter, config, {});
}

uint8_t* Guard(Session& session, const CustomNode& owner, uint8_t* room, uint32_t bytes) {
  auto* buffer = reinterpret_cast<GuardedBuffer*>(room);
  *buffer = {session.guarded_buffers, bytes, owner.subgraph, owner.index};
  session.guarded_buffers = buffer;
  // Now, so that the first invoke finds what init and prepare did to them.
  PaintGuards({buffer->data(), bytes});
  return buffer->data();
}

midge_damage_kind Inspect(const midge_interpreter& interpreter, uint32_t port) {
  const uint32_t inputs = PlanOf(interpreter).input_count;
  const midge_tensor real =
      PortOf(interpreter, port >= inputs, port >= inputs ? port - inputs : port);
  const TfLiteTensor& seen = SessionOf(interpreter).ports[port].tensor;
  if (seen.data.data != real.data) {
    const uintptr_t alignment = BitsOf(static_cast<Type>(real.type)) == 64 ? 8 : 4;
    return reinterpret_cast<uintptr_t>(seen.data.data) % alignment != 0 ? MIDGE_MISALIGNED
                                                                        : MIDGE_ALTERED_DATA;
  }
  if (static_cast<const void*>(seen.dims) != real.dims - 1) return MIDGE_ALTERED_DIMS;
  if (seen.type != TfLiteTypeOf(static_cast<uint8_t>(real.type))) return MIDGE_ALTERED_TYPE;
  return seen.bytes != real.bytes ? MIDGE_ALTERED_BYTES : MIDGE_NO_DAMAGE;
}

constexpr Layer kLayer = {
    Inspect, [](midge_interpreter& interpreter) { return ResetAll(SessionOf(interpreter)); }};

// Makes the plan say now what it will say for good, because its checksum comes next.
void FinishPlan(Session& session) {
  uint8_t* const* spaces = session.interpreter.spaces_;
  auto& header = *reinterpret_cast<PlanHeader*>(spaces[kPlanSpace]);
  header.arena_bytes = static_cast<uint32_t>(session.allocator->used_bytes());
  for (uint32_t i = 0; i < session.tensor_record_count; ++i) {
    TensorRecord& record = TensorRecordsOf(session)[i];
    if (record.ref == Ref::kAbsent) continue;
    record.eval.data.data = spaces[SpaceOf(record.ref)] + OffsetOf(record.ref);
  }
}

bool Start(Session& session) {
  if (MapOf(session.interpreter) == nullptr) return Say(session.log, Message::kCompiledNotChecked);
  if (AsCompiled(session.model) == nullptr) FinishPlan(session);
  const midge_status status = Checker::Start(session.interpreter, !session.owns_allocator, &kLayer);
  return status.code == MIDGE_OK || Explain(session, status);
}

constexpr CheckSupport kCheckSupport = {SetUp, MapBuilder::LeaveFirstGuard, Guard, Start,
                                        midge_describe_damage};

}  // namespace
}  // namespace midge::tflm

TfLiteStatus tflite::MicroInterpreter::EnableChecks() {
  using namespace midge::tflm;
  if (midge::Acquire(session_.allocated) != 0) {
    Say(session_.log, Message::kChecksTooLate);
    return kTfLiteError;
  }
  session_.checks = &kCheckSupport;
  return kTfLiteOk;
}
