#include "runtime/invoke.h"

#include "kernels/portable/copy.h"

namespace midge {
namespace {

static_assert(sizeof(midge_interpreter::spaces_) / sizeof(void*) == kSpaceCount);
static_assert(kSpaceCount - kFirstBoundSpace == MIDGE_MAX_BOUND_TENSORS);
static_assert(sizeof(void*) > 4 || sizeof(midge_interpreter) <= 128);
static_assert(offsetof(Step, next) == 0, "a step is its own link to the next");

// Runs a list of steps, which begins where the plan's word at `link` says, and leaves.
template <bool kObserved>
MIDGE_INLINE midge_status RunSteps(midge_interpreter& interpreter, uint32_t link,
                                   const midge_observer* observer) {
  if (interpreter.runner_ != nullptr) return interpreter.runner_(&interpreter, link, observer);
  Call call;
  call.loop_turns = 0;
  call.needed = call.found = 0;
  [[maybe_unused]] int32_t index = 0;
  Outcome outcome = Outcome::kDone;
  while (outcome <= Outcome::kJump) {
    const uint32_t offset = NextStep(interpreter, link);
    if (offset == 0) break;
    link = offset;
    const Step& step = StepAt(interpreter, offset);
    interpreter.running_step_ = offset;
    call.begin = 0;
    call.end = step.units;
    if constexpr (kObserved) {
      const midge_step seen = SeenStep(step, index++);
      if (observer->before != nullptr && !observer->before(observer->context, &seen)) continue;
      outcome = RunStep(interpreter, step, call);
      if (observer->after != nullptr) observer->after(observer->context, &seen);
    } else {
      outcome = RunStep(interpreter, step, call);
    }
    if (outcome == Outcome::kJump) {
      index = call.needed;
      link = static_cast<uint32_t>(call.found);
    }
  }
  interpreter.running_step_ = 0;
  const LeaveOnReturn leave(interpreter.entry_);
  return outcome <= Outcome::kStop ? kOk : FaultOf(StepAt(interpreter, link), outcome, call);
}

MIDGE_NOINLINE midge_status RunUnobserved(midge_interpreter& interpreter, uint32_t link) {
  return RunSteps<false>(interpreter, link, nullptr);
}

MIDGE_NOINLINE int32_t CountUnbound(const midge_interpreter& interpreter) {
  if (!IsReady(interpreter)) return 0;
  int32_t count = 0;
  for (uint32_t i = 0; i < PlanOf(interpreter).bound_count; ++i) {
    count += interpreter.spaces_[kFirstBoundSpace + i] == nullptr ? 1 : 0;
  }
  return count;
}

const Port* FindPort(const midge_interpreter& interpreter, bool output, size_t index) {
  if (!IsReady(interpreter)) return nullptr;
  const PlanHeader& plan = PlanOf(interpreter);
  if (index >= (output ? plan.output_count : plan.input_count)) return nullptr;
  return reinterpret_cast<const Port*>(&plan + 1) + (output ? plan.input_count : 0) + index;
}

midge_status BindEntered(midge_interpreter& interpreter, bool output, size_t index, void* buffer,
                         size_t size) {
  const Port* port = FindPort(interpreter, output, index);
  if (port == nullptr ||
      SpaceOf(port->data) - kFirstBoundSpace >= PlanOf(interpreter).bound_count) {
    return StatusOf(InvokeReason::kNotBindable, 0, static_cast<int32_t>(index));
  }
  if (buffer == nullptr || size < port->bytes) {
    return StatusOf(InvokeReason::kBoundTooSmall, static_cast<int32_t>(port->bytes),
                    buffer != nullptr ? static_cast<int32_t>(size) : 0);
  }
  const uint32_t alignment =
      port->type == MIDGE_INT64 || port->type == MIDGE_UINT64 || port->type == MIDGE_FLOAT64 ? 8
                                                                                             : 4;
  const auto misalignment = static_cast<int32_t>(reinterpret_cast<uintptr_t>(buffer) % alignment);
  if (misalignment != 0) {
    return StatusOf(InvokeReason::kBoundMisaligned, static_cast<int32_t>(alignment), misalignment);
  }
  interpreter.spaces_[SpaceOf(port->data)] = static_cast<uint8_t*>(buffer);
  return kOk;
}

}  // namespace

midge_tensor PortOf(const midge_interpreter& interpreter, bool output, size_t index) {
  const Port* port = FindPort(interpreter, output, index);
  midge_tensor tensor;
  portable::FillBytes(&tensor, 0, sizeof tensor);
  if (port == nullptr) return tensor;
  const auto address = [&](Ref ref) { return interpreter.spaces_[SpaceOf(ref)] + OffsetOf(ref); };
  // A shape is its rank, followed by its sizes.
  static constexpr int32_t kScalar[2] = {};
  const int32_t* shape = port->shape == Ref::kAbsent
                             ? kScalar
                             : reinterpret_cast<const int32_t*>(address(port->shape));
  tensor = {address(port->data),
            port->bytes,
            shape + 1,
            shape[0],
            static_cast<midge_type>(port->type),
            port->scale,
            port->zero_point};
  return tensor;
}

midge_status Bind(midge_interpreter& interpreter, bool output, size_t index, void* buffer,
                  size_t size) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  if (!IsReady(interpreter)) return RefuseAndLeave(interpreter);
  const LeaveOnReturn leave(interpreter.entry_);
  return BindEntered(interpreter, output, index, buffer, size);
}

void Clear(midge_interpreter& interpreter) {
  portable::FillBytes(&interpreter, 0, offsetof(midge_interpreter, entry_));
}

bool CanInvoke(const midge_interpreter& interpreter) {
  return IsReady(interpreter) && CountUnbound(interpreter) == 0;
}

midge_status RefuseAndLeave(midge_interpreter& interpreter) {
  const LeaveOnReturn leave(interpreter.entry_);
  if (interpreter.failure_.code != MIDGE_OK) return interpreter.failure_;
  const int32_t unbound = CountUnbound(interpreter);
  return StatusOf(unbound != 0 ? InvokeReason::kUnbound : InvokeReason::kNotSetUp, 0, unbound);
}

MIDGE_NOINLINE midge_status FaultOf(const Step& step, Outcome fault, const Call& call) {
  midge_status status = StatusOf(ReasonOf(fault), call.needed, call.found);
  status.subgraph = step.subgraph;
  if (step.node != Step::kNoNode) status.node = step.node;
  return status;
}

midge_status ResetAndLeave(midge_interpreter& interpreter) {
  if (!IsReady(interpreter)) return RefuseAndLeave(interpreter);
  portable::FillBytes(interpreter.spaces_[kStateSpace], 0, PlanOf(interpreter).state_bytes);
  return RunUnobserved(interpreter, offsetof(PlanHeader, first_reset_step));
}

midge_status Reset(midge_interpreter& interpreter) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  return ResetAndLeave(interpreter);
}

midge_status Invoke(midge_interpreter& interpreter) {
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  if (!CanInvoke(interpreter)) return RefuseAndLeave(interpreter);
  return RunUnobserved(interpreter, offsetof(PlanHeader, first_step));
}

midge_status InvokeObserved(midge_interpreter& interpreter, const midge_observer* observer) {
  if (observer == nullptr) return Invoke(interpreter);
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  if (!CanInvoke(interpreter)) return RefuseAndLeave(interpreter);
  return RunSteps<true>(interpreter, offsetof(PlanHeader, first_step), observer);
}

}  // namespace midge
