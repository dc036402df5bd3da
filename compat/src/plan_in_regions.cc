// Apart from SetRegions, so that a firmware of compiled models links no planner.
#include "runtime/lowering.h"
#include "runtime/regions.h"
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
