#pragma once

#include "model/model.h"
#include "support/json.h"

namespace midge::host {

// A built-in operator's options, by the schema's names, without the fused activation. It knows
// those of the common layers, and gives nothing for the others.
JsonObject OptionsOf(Model& model, Table node);

}  // namespace midge::host
