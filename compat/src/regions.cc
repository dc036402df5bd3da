// SetRegions: the activations go into the application's own memories.
#include "runtime/regions.h"

#include "model_access.h"
#include "runtime/apart.h"
#include "runtime/lowering.h"
#include "session.h"

namespace midge::tflm {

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

}  // namespace midge::tflm

TfLiteStatus tflite::MicroInterpreter::KeepRegions(const midge_span* regions, size_t count) {
  using namespace midge::tflm;
  if (midge::IsReady(session_.interpreter) || preserve_all_tensors()) {
    Say(session_.log, Message::kRegionsRefused);
    return kTfLiteError;
  }
  // A compiled model's init is not told of the whole arena.
  if (session_.allocator != nullptr && AsCompiled(session_.model) != nullptr) {
    const auto& arena = session_.allocator->arena();
    const midge_status status = midge::CheckApart(regions, count, {arena.start(), arena.size()});
    if (status.code != MIDGE_OK) {
      Say(session_.log, Message::kRegionNotApart, static_cast<int>(status.found));
      return kTfLiteError;
    }
  }
  session_.activation_regions = regions;
  session_.activation_region_count = count;
  return kTfLiteOk;
}
