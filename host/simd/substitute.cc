#include "simd/substitute.h"

#include "kernels/portable/depthwise.h"
#include "kernels/portable/matrix_int8.h"
#include "runtime/interpreter.h"
#include "simd/kernels.h"

namespace midge::host {
namespace {

struct Twins {
  std::string_view name;
  Kernel portable;
  Kernel simd;
};

constexpr Twins kTwins[] = {{"ConvInt8", portable::ConvInt8, simd::ConvInt8},
                            {"DenseInt8", portable::DenseInt8, simd::DenseInt8},
                            {"DepthwiseInt8", portable::DepthwiseInt8, simd::DepthwiseInt8}};

}  // namespace

void UseSimdKernels(midge_interpreter& interpreter, std::vector<StepFacts>& steps) {
  const PlanHeader& plan = PlanOf(interpreter);
  auto* slots = reinterpret_cast<KernelSlot*>(interpreter.spaces_[kPlanSpace] + plan.kernels);
  for (const Twins& twins : kTwins) {
    for (uint32_t at = plan.first_step; at != 0; at = StepAt(interpreter, at).next) {
      Kernel& kernel = slots[StepAt(interpreter, at).kernel].kernel;
      if (kernel == twins.portable) kernel = twins.simd;
    }
    const std::string name(twins.name);
    for (StepFacts& step : steps) {
      if (step.kernel == "portable::" + name) step.kernel = "simd::" + name;
    }
  }
}

}  // namespace midge::host
