// AllocateTensors, as far as it is the same for a .tflite model and a compiled one.
#include "checks.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"
#include "model_access.h"
#include "ops/invoke_reason.h"
#include "session.h"

namespace midge::tflm {
namespace {

using tflite::MicroAllocator;
using tflite::RecordedAllocationType;

MIDGE_NOINLINE void RecordPlan(const Session& session, size_t plan_bytes, size_t padding) {
  MicroAllocator& allocator = *session.allocator;
  const PlanHeader& plan = PlanOf(session.interpreter);
  const size_t ports = size_t{plan.input_count} + plan.output_count;
  const auto record = [&](RecordedAllocationType type, size_t bytes, size_t count, size_t more) {
    allocator.Record(type, {bytes, bytes + more, bytes != 0 ? count : 0});
  };
  const size_t port_records = Min(ports * sizeof(Port), plan_bytes);
  record(RecordedAllocationType::kTfLiteEvalTensorData, port_records, ports, 0);
  record(RecordedAllocationType::kNodeAndRegistrationArray, plan_bytes - port_records, 1, padding);
  record(RecordedAllocationType::kTfLiteTensorVariableBufferData, plan.state_bytes, 1, 0);
  record(RecordedAllocationType::kPersistentTfLiteTensorData, ports * sizeof(TfLiteTensor), ports,
         0);
  record(RecordedAllocationType::kPersistentTfLiteTensorQuantizationData,
         ports * (sizeof(DescribedTensor) - sizeof(TfLiteTensor)), ports,
         PortBytes(static_cast<uint32_t>(ports)) - ports * sizeof(DescribedTensor));
}

MIDGE_NOINLINE bool LoadCompiled(Session& session, const CompiledModel& model) {
  if (session.allocator->preserves_all_tensor()) {
    return Say(session.log, Message::kCompiledNotPreserved);
  }
  if (session.activation_region_count != model.region_count) {
    return Say(session.log, Message::kCompiledRegions, static_cast<int>(model.region_count),
               static_cast<int>(session.activation_region_count));
  }
  const size_t lacking = ClaimArena(session);
  auto& arena = session.allocator->arena();
  const size_t offset = arena.NextOffset(kArenaAlignment);
  const uint32_t activation_bytes = model.activation_bytes;
  const size_t need =
      lacking + offset + model.state_bytes +
      PortBytes(static_cast<uint32_t>(model.inputs[0] + model.outputs[0])) +
      (arena.has_second_arena() ? 0
                                : Max<size_t>(activation_bytes, arena.GetNonPersistentUsedBytes()));
  // Init touches only the state, so the activations need not be there.
  const midge_status status =
      need > arena.size() ? StatusOf(InvokeReason::kArenaTooSmall, static_cast<int32_t>(need),
                                     static_cast<int32_t>(arena.size()))
                          : model.init(&session.interpreter, arena.start() + offset, kMaxOffset,
                                       session.activation_regions);
  if (status.code != MIDGE_OK) return Explain(session, status);
  // A model that was compiled with --checked keeps room for a checker before its state.
  return Settle(session, model.state_bytes - PlanOf(session.interpreter).state_bytes,
                activation_bytes);
}

bool Load(Session& session) {
  if (const CompiledModel* compiled = AsCompiled(session.model)) {
    return LoadCompiled(session, *compiled);
  }
  if (session.model == tflite::GetModel(kRefusedModel)) {
    return Say(session.log, Message::kNotWhole);
  }
  return session.load != nullptr ? session.load(session) : Say(session.log, Message::kNotCompiled);
}

// Each undoes what a failure took.

bool LoadOrRestore(Session& session) {
  const tflite::SingleArenaBufferAllocator before = session.allocator->arena();
  if (Load(session)) return true;
  if (session.custom_nodes != nullptr) session.custom_support->free(session);
  if (session.claim != nullptr) *session.claim = {};
  session.claim = nullptr;
  session.guarded_buffers = nullptr;
  session.interpreter.spaces_[kActivationSpace] = nullptr;
  session.allocator->arena() = before;
  return false;
}

MIDGE_NOINLINE bool LoadOrRestoreRecords(Session& session) {
  tflite::RecordedAllocation before[MicroAllocator::kRecordCount];
  portable::CopyBytes(before, session.allocator->records(), sizeof before);
  if (LoadOrRestore(session)) return true;
  portable::CopyBytes(session.allocator->records(), before, sizeof before);
  return false;
}

}  // namespace

bool Explain(const Session& session, const midge_status& status) {
  if (session.log.reporting != nullptr) session.log.reporting->explain(session, status);
  return false;
}

size_t ClaimArena(Session& session) {
  if (!session.owns_allocator) return 0;
  session.claim = reinterpret_cast<Claim*>(
      session.allocator->arena().AllocatePersistentBuffer(sizeof(Claim), alignof(Claim)));
  if (session.claim == nullptr) return kArenaAlignment;
  if (session.claim->live() && session.claim->owner != &session) {
    Say(session.log, Message::kTakingArena);
  }
  *session.claim = {&session, ~reinterpret_cast<uintptr_t>(&session)};
  return 0;
}

bool Settle(Session& session, uint32_t plan_bytes, uint32_t activation_bytes) {
  midge_interpreter& interpreter = session.interpreter;
  auto& arena = session.allocator->arena();
  const PlanHeader& plan = PlanOf(interpreter);
  const uint32_t ports = uint32_t{plan.input_count} + plan.output_count;
  const uint32_t kept_bytes = plan_bytes + plan.state_bytes;
  const size_t padding = arena.NextOffset(kArenaAlignment) - arena.GetPersistentUsedBytes();
  // The caller has checked that this fits.
  uint8_t* kept = arena.AllocatePersistentBuffer(kept_bytes + PortBytes(ports), kArenaAlignment);
  interpreter.spaces_[kActivationSpace] = arena.ShareActivations(activation_bytes);
  if (!IsReady(interpreter)) {
    return Say(session.log, Message::kSecondArenaTooSmall,
               static_cast<int>(arena.ActivationArenaSize()),
               static_cast<int>(arena.ActivationArenaNeed(activation_bytes)));
  }
  if (session.allocator->records() != nullptr) RecordPlan(session, plan_bytes, padding);

  session.ports = reinterpret_cast<DescribedTensor*>(kept + kept_bytes);
  for (uint32_t i = 0; i < ports; ++i) {
    const bool output = i >= plan.input_count;
    session.ports[i].Describe(PortOf(interpreter, output, output ? i - plan.input_count : i));
  }
  return session.checks == nullptr || session.checks->start(session);
}

}  // namespace midge::tflm

namespace tflite {

TfLiteStatus MicroInterpreter::AllocateTensors() {
  if (midge::Acquire(session_.allocated) != 0) return Usable() ? kTfLiteOk : kTfLiteError;
  if (!midge::TryEnter(session_.allocating)) return midge::tflm::RefuseAsBusy(session_);
  const TfLiteStatus status = session_.allocated != 0 ? kTfLiteOk : Allocate();
  midge::Leave(session_.allocating);
  return status;
}

inline TfLiteStatus MicroInterpreter::Allocate() {
  using namespace midge::tflm;
  Session& session = session_;
  const bool failed = !(session.allocator == nullptr ? Say(session.log, Message::kNoAllocator)
                        : session.allocator->records() != nullptr ? LoadOrRestoreRecords(session)
                                                                  : LoadOrRestore(session));
  midge::Publish(session.failed, failed ? 1 : 0);
  if (failed) return kTfLiteError;

  if (session.variables != nullptr) {
    if (session.variables->interpreter_ != nullptr) Say(session.log, Message::kSharedVariables);
    session.variables->interpreter_ = this;
  }
  if (session.profiler == nullptr || session.log.reporting == nullptr) {
    session.self = &session;
    if (session.claim != nullptr) session.clear_to_run = &session.claim->owner;
  }
  if (session.custom_nodes != nullptr) session.custom_support->reset(session);
  midge::Publish(session.resolver->history().in_use, 1);
  midge::Publish(session.allocated, 1);
  return kTfLiteOk;
}

}  // namespace tflite
