// The checks that look for what set-up accepts, but a user may not expect.
#pragma once

#include "analysis/prepared_model.h"
#include "check/finding.h"
#include "target/targets.h"

namespace midge::host {

Finding CheckMetadata(const PreparedModel& model);
Finding CheckOptions(const PreparedModel& prepared);
// `unaligned_array` is ModelFile's.
Finding CheckAlignment(const PreparedModel& prepared, const std::string& unaligned_array);
Finding CheckSpeed(const PreparedModel& model, const Platform& platform);

}  // namespace midge::host
