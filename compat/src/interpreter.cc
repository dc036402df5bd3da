// A MicroInterpreter once its tensors are allocated.
#include "kernels/portable/copy.h"
#include "model_access.h"
#include "ops/flow.h"
#include "session.h"

namespace midge::tflm {

TfLiteStatus RefuseAsBusy(const Session& session) {
  Say(session.log, Message::kBusy);
  return kTfLiteBusy;
}

midge_status ResetAll(Session& session) {
  if (!TryEnter(session.interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  if (session.custom_nodes != nullptr) session.custom_support->reset(session);
  return ResetAndLeave(session.interpreter);
}

MIDGE_NOINLINE TfLiteStatus ReportFault(const Session& session, const midge_status& status) {
  if (status.code == MIDGE_BUSY) return RefuseAsBusy(session);
  const bool custom = status.reason == static_cast<uint16_t>(InvokeReason::kCustomFailed);
  if (!custom || status.found != kTfLiteAbort) Explain(session, status);
  return custom ? static_cast<TfLiteStatus>(status.found) : kTfLiteError;
}

}  // namespace midge::tflm

namespace tflite {
namespace {

using namespace midge::tflm;
using midge::PlanOf;
using midge::Ref;

TfLiteStatus StatusIf(bool succeeded) { return succeeded ? kTfLiteOk : kTfLiteError; }

bool HoldsArena(const Session& session) {
  return session.claim == nullptr || session.claim->owner == &session;
}

TensorRecord* FindRecord(const Session& session, int tensor, int subgraph) {
  for (uint32_t i = 0; i < session.tensor_record_count; ++i) {
    TensorRecord& record = TensorRecordsOf(session)[i];
    if (record.index == tensor && record.subgraph == static_cast<uint32_t>(subgraph)) {
      return record.ref != Ref::kAbsent ? &record : nullptr;
    }
  }
  return nullptr;
}

template <typename Function>
TfLiteStatus Alone(Session& session, Function work) {
  if (!midge::TryEnter(session.interpreter.entry_)) return RefuseAsBusy(session);
  work();
  midge::Leave(session.interpreter.entry_);
  return kTfLiteOk;
}

// Zeroes one variable, and runs the reset step that gives it its zero point, if it has one.
void ResetState(const midge_interpreter& interpreter, Ref state, uint32_t bytes) {
  midge::portable::FillBytes(interpreter.spaces_[midge::kStateSpace] + OffsetOf(state), 0, bytes);
  for (uint32_t at = PlanOf(interpreter).first_reset_step; at != 0;) {
    const midge::Step& step = midge::StepAt(interpreter, at);
    if (step.operand_count == 1 && step.operands()[0] == state) {
      midge::Call call{nullptr, nullptr, nullptr, 0, step.units, 0, 0, 0};
      midge::RunStep(interpreter, step, call);
    }
    at = step.next;
  }
}

}  // namespace

MicroInterpreter::~MicroInterpreter() {
  if (!midge::IsReady(session_.interpreter)) return;
  if (session_.variables != nullptr && session_.variables->interpreter_ == this) {
    session_.variables->interpreter_ = nullptr;
  }
  if (!HoldsArena(session_)) return;
  if (session_.custom_nodes != nullptr) session_.custom_support->free(session_);
  if (session_.claim != nullptr) *session_.claim = {};
}

bool MicroInterpreter::Usable() const {
  if (midge::Acquire(session_.allocated) != 0) {
    return HoldsArena(session_) || Say(session_.log, Message::kArenaTaken);
  }
  return Say(session_.log, midge::Acquire(session_.failed) != 0 ? Message::kUseAfterFailure
                                                                : Message::kUseBeforeAllocation);
}

TfLiteStatus MicroInterpreter::Invoke() {
  if (midge::Acquire(session_.allocated) == 0 || *session_.clear_to_run != &session_) {
    return InvokeWithCare();
  }
  const midge_status status = midge::Invoke(session_.interpreter);
  return status.code == MIDGE_OK ? kTfLiteOk : ReportFault(session_, status);
}

MIDGE_NOINLINE TfLiteStatus MicroInterpreter::InvokeWithCare() {
  if (midge::Acquire(session_.failed) != 0) {
    return StatusIf(Say(session_.log, Message::kInvokeAfterFailure));
  }
  if (const TfLiteStatus status = AllocateTensors(); status != kTfLiteOk) return status;
  const midge_status status = session_.profiler != nullptr && session_.log.reporting != nullptr
                                  ? session_.log.reporting->invoke_profiled(session_)
                                  : midge::Invoke(session_.interpreter);
  return status.code == MIDGE_OK ? kTfLiteOk : ReportFault(session_, status);
}

TfLiteTensor* MicroInterpreter::Port(bool output, size_t index) {
  if (!Usable()) return nullptr;
  const midge::PlanHeader& plan = PlanOf(session_.interpreter);
  const uint16_t count = output ? plan.output_count : plan.input_count;
  if (index < count) return &session_.ports[(output ? plan.input_count : 0) + index].tensor;
  Say(session_.log, output ? Message::kNoSuchOutput : Message::kNoSuchInput,
      static_cast<int>(index), count);
  return nullptr;
}

const flatbuffers::Vector<int32_t>& MicroInterpreter::Indices(bool output) const {
  const void* list = nullptr;
  if (const CompiledModel* compiled = AsCompiled(session_.model)) {
    list = output ? compiled->outputs : compiled->inputs;
  } else {
    midge::Model model = OpenModel(session_.model);
    list = (output ? model.Outputs(0) : model.Inputs(0)).raw();
  }
  return *static_cast<const flatbuffers::Vector<int32_t>*>(list);
}

TfLiteTensor* MicroInterpreter::tensor(size_t index) {
  for (const bool output : {false, true}) {
    const flatbuffers::Vector<int32_t>& indices = Indices(output);
    for (uint32_t i = 0; i < indices.size(); ++i) {
      if (static_cast<size_t>(indices[i]) == index) return Port(output, i);
    }
  }
  Say(session_.log, Message::kNotAPort, static_cast<int>(index));
  return nullptr;
}

size_t MicroInterpreter::tensors_size() const {
  return OpenModel(session_.model).Tensors(0).size();
}

TfLiteEvalTensor* MicroInterpreter::GetTensor(int tensor, int subgraph) {
  if (!preserve_all_tensors()) {
    Say(session_.log, Message::kNotPreserved);
    return nullptr;
  }
  if (!Usable()) return nullptr;
  TensorRecord* record = FindRecord(session_, tensor, subgraph);
  if (record == nullptr) {
    Say(session_.log, Message::kNoSuchTensor, tensor, subgraph);
    return nullptr;
  }
  record->eval.data.data =
      session_.interpreter.spaces_[SpaceOf(record->ref)] + OffsetOf(record->ref);
  return &record->eval;
}

TfLiteStatus MicroInterpreter::Reset() {
  if (!Usable()) return kTfLiteError;
  const midge_status status = ResetAll(session_);
  return status.code == MIDGE_OK ? kTfLiteOk : ReportFault(session_, status);
}

TfLiteStatus MicroInterpreter::ResetVariableTensor(int tensor, int subgraph) {
  if (!Usable()) return kTfLiteError;
  const TensorRecord* record = FindRecord(session_, tensor, subgraph);
  if (record == nullptr || SpaceOf(record->ref) != midge::kStateSpace) {
    return StatusIf(Say(session_.log, Message::kNotAVariable, tensor, subgraph));
  }
  return Alone(session_, [&] { ResetState(session_.interpreter, record->ref, record->bytes); });
}

TfLiteStatus MicroInterpreter::ResetVariableTensors() {
  // A compiled model does not know its state by tensor.
  if (AsCompiled(session_.model) != nullptr) return Reset();
  if (!Usable()) return kTfLiteError;
  return Alone(session_, [&] {
    for (uint32_t i = 0; i < session_.tensor_record_count; ++i) {
      const TensorRecord& record = TensorRecordsOf(session_)[i];
      if (SpaceOf(record.ref) == midge::kStateSpace) {
        ResetState(session_.interpreter, record.ref, record.bytes);
      }
    }
  });
}

TfLiteStatus MicroInterpreter::ResetResourceVariables() {
  if (AsCompiled(session_.model) != nullptr) return Reset();
  if (!Usable()) return kTfLiteError;
  return Alone(session_, [&] {
    for (uint32_t at = session_.resource_variables; at != 0;) {
      const auto& variable = *reinterpret_cast<const midge::Variable*>(
          session_.interpreter.spaces_[midge::kPlanSpace] + at);
      if (variable.data != Ref::kAbsent)
        ResetState(session_.interpreter, variable.data, variable.bytes);
      at = variable.next;
    }
  });
}

TfLiteStatus MicroInterpreter::SetMicroExternalContext(void* context) {
  if (context == nullptr || session_.external_context != nullptr) {
    return StatusIf(Say(session_.log, Message::kExternalContext));
  }
  session_.external_context = context;
  return kTfLiteOk;
}

}  // namespace tflite
