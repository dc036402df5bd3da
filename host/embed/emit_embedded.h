// Writes a model as sources for the interpreter, behind the calls that a compiled model has.
#pragma once

#include <string>

#include "analysis/prepared_model.h"
#include "compiler/emit.h"

namespace midge::host {

// NAME.h and NAME.cc. The model must have been prepared for the interpreter.
Files EmitEmbedded(const std::string& name, const std::string& target, const PreparedModel& model);

}  // namespace midge::host
