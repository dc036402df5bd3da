// The interpreter as the project's own layers use it; midge/midge.h is its public face.
#pragma once

#include "midge/midge.h"
#include "ops/plan_layout.h"
#include "ops/settings.h"
#include "ops/tensor.h"

namespace midge {

// midge_setup, with settings. With a too-small arena, even an empty one, it measures: so a host
// tool doubles the arena until the need is exact, and learns the size for any target.
midge_status Setup(midge_interpreter& interpreter, const midge_config& config,
                   const Settings& settings);

// These need an interpreter whose set-up succeeded.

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
