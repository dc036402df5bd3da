// What `midge compare --trace` prints.
#pragma once

#include <string>

#include "compare/trace_comparison.h"
#include "support/json.h"

namespace midge::host {

// The table is of the first invoke that does not agree, or else of the last.
std::string TraceText(const TraceComparison& comparison);
JsonObject TraceJson(const TraceComparison& comparison);

}  // namespace midge::host
