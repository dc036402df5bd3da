// What `midge inspect` prints.
#pragma once

#include <string>
#include <string_view>

#include "analysis/model_facts.h"
#include "support/json.h"

namespace midge::host {

// The file is aligned to 4 bytes, and IsListable. `facts` is null if set-up refused it.
std::string ListingText(std::string_view file, const ModelFacts* facts, bool with_tensors);
JsonObject ListingJson(std::string_view file, const ModelFacts* facts);

}  // namespace midge::host
