// Runs a finished plan, whether set-up built it in the arena or the compiler put it in flash.
// midge/midge.h documents the calls that these serve.
#pragma once

#include "midge/midge.h"
#include "ops/invoke_reason.h"
#include "ops/plan_layout.h"
#include "runtime/entry.h"

namespace midge {

inline constexpr midge_status kOk = {MIDGE_OK, 0, 0, -1, -1, -1, 0, 0};

midge_status Invoke(midge_interpreter& interpreter);
midge_status InvokeObserved(midge_interpreter& interpreter, const midge_observer* observer);
midge_status Reset(midge_interpreter& interpreter);
midge_tensor PortOf(const midge_interpreter& interpreter, bool output, size_t index);
midge_status Bind(midge_interpreter& interpreter, bool output, size_t index, void* buffer,
                  size_t size);

inline bool IsReady(const midge_interpreter& interpreter) {
  return interpreter.spaces_[kActivationSpace] != nullptr;
}

// These are for a caller that has entered the interpreter.

// Makes it as new, for a set-up.
void Clear(midge_interpreter& interpreter);
bool CanInvoke(const midge_interpreter& interpreter);
// Says why it cannot invoke.
midge_status RefuseAndLeave(midge_interpreter& interpreter);
midge_status ResetAndLeave(midge_interpreter& interpreter);

// Calls `set_up_and_leave` unless a set-up has succeeded.
template <typename Function>
midge_status SetUpOnce(midge_interpreter& interpreter, Function set_up_and_leave) {
  // A plain set-up may have failed since.
  if (Acquire(interpreter.set_up_once_) != 0 && IsReady(interpreter)) return kOk;
  if (!TryEnter(interpreter.entry_)) return StatusOf(InvokeReason::kBusy);
  const bool ready = IsReady(interpreter);
  if (ready) Leave(interpreter.entry_);
  const midge_status status = ready ? kOk : set_up_and_leave();
  if (status.code == MIDGE_OK) Publish(interpreter.set_up_once_, 1);
  return status;
}

midge_status FaultOf(const Step& step, Outcome fault, const Call& call);

inline midge_step SeenStep(const Step& step, int32_t index) {
  return {index, step.subgraph, step.node == Step::kNoNode ? -1 : step.node};
}

// These need an interpreter that is ready.

// The offset of the step to which the plan's word at `link` leads; 0 at the end of a list.
inline uint32_t NextStep(const midge_interpreter& interpreter, uint32_t link) {
  return *reinterpret_cast<const uint32_t*>(interpreter.spaces_[kPlanSpace] + link);
}

inline const PlanHeader& PlanOf(const midge_interpreter& interpreter) {
  return *reinterpret_cast<const PlanHeader*>(interpreter.spaces_[kPlanSpace]);
}

// Only for a plan that has regions.
inline const RegionTable& RegionsOf(const midge_interpreter& interpreter) {
  return *reinterpret_cast<const RegionTable*>(interpreter.spaces_[kPlanSpace] +
                                               PlanOf(interpreter).regions);
}

inline const Step& StepAt(const midge_interpreter& interpreter, uint32_t offset) {
  return *reinterpret_cast<const Step*>(interpreter.spaces_[kPlanSpace] + offset);
}

// Runs units [call.begin, call.end) of a step.
MIDGE_INLINE Outcome RunStep(const midge_interpreter& interpreter, const Step& step, Call& call) {
  const auto* kernels = reinterpret_cast<const KernelSlot*>(interpreter.spaces_[kPlanSpace] +
                                                            PlanOf(interpreter).kernels);
  call.spaces = interpreter.spaces_;
  call.operands = step.operands();
  call.raw_params = step.params();
  return kernels[step.kernel].kernel(call);
}

}  // namespace midge
