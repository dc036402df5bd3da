// Runs a finished plan, whether set-up built it in the arena or the compiler put it in flash.
// midge/midge.h documents the calls that these serve.
#pragma once

#include "midge/midge.h"
#include "ops/plan_layout.h"

namespace midge {

midge_status Invoke(midge_interpreter& interpreter);
midge_status InvokeObserved(midge_interpreter& interpreter, const midge_observer* observer);
midge_status Reset(midge_interpreter& interpreter);
midge_tensor PortOf(const midge_interpreter& interpreter, bool output, size_t index);
midge_status Bind(midge_interpreter& interpreter, bool output, size_t index, void* buffer,
                  size_t size);

inline bool IsReady(const midge_interpreter& interpreter) {
  return interpreter.spaces_[kActivationSpace] != nullptr;
}

// These need an interpreter that is ready.

inline const PlanHeader& PlanOf(const midge_interpreter& interpreter) {
  return *reinterpret_cast<const PlanHeader*>(interpreter.spaces_[kPlanSpace]);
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
