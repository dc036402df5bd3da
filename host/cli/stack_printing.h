// The results of `midge stack`, as text and as JSON.
#pragma once

#include <string>

#include "stack/bound.h"
#include "stack/measured.h"
#include "support/json.h"

namespace midge::host {

std::string BoundText(const StackBound& bound);
JsonObject BoundJson(const StackBound& bound);

std::string MeasuredText(const MeasuredStack& stack);
JsonObject MeasuredJson(const MeasuredStack& stack);

// A sentence that names the deepest node, or nothing if none is known.
std::string DeepestPlace(const MeasuredStack& stack);

}  // namespace midge::host
