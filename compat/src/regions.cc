// SetRegions: the activations go into the application's own memories.
#include "runtime/regions.h"

#include "model_access.h"
#include "runtime/lowering.h"
#include "session.h"

namespace midge::tflm {
namespace {

uint32_t PlanInRegions(Session& session, Lowering& lowering) {
  // An offline plan and each region for decompression take a space too.
  const RegionList list(session.activation_regions, session.activation_region_count,
                        1 + static_cast<uint32_t>(session.region_count));
  const auto& arena = session.allocator->arena();
  const midge_status status = list.Check({arena.start(), arena.size()});
  if (status.code == MIDGE_OK) return list.Plan(lowering);
  lowering.Fail(static_cast<Reason>(status.reason), status.needed, status.found);
  return 0;
}

}  // namespace
}  // namespace midge::tflm

TfLiteStatus tflite::MicroInterpreter::SetRegions(const midge_span* regions, size_t count) {
  using namespace midge::tflm;
  if (midge::IsReady(session_.interpreter) || AsCompiled(session_.model) != nullptr ||
      preserve_all_tensors()) {
    Say(session_.log, Message::kRegionsRefused);
    return kTfLiteError;
  }
  session_.activation_regions = regions;
  session_.activation_region_count = count;
  session_.plan_in_regions = PlanInRegions;
  return kTfLiteOk;
}
