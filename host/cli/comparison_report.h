// What `midge compare` prints.
#pragma once

#include <string>

#include "compare/comparison.h"
#include "support/json.h"

namespace midge::host {

std::string ComparisonText(const Comparison& comparison);
JsonObject ComparisonJson(const Comparison& comparison);

}  // namespace midge::host
