// Writes a model as sources for the interpreter, behind the calls that a compiled model has.
#pragma once

#include <string>

#include "analysis/prepared_model.h"
#include "compiler/emit.h"

namespace midge::host {

struct EmbeddedModel {
  Files files;                                 // NAME.h and NAME.cc.
  size_t arena_bytes = 0;                      // Without the scratch and state of custom operators.
  std::vector<UserFunction> custom_operators;  // The functions that must return them.
};

// The model must have been prepared for the interpreter.
EmbeddedModel EmitEmbedded(const std::string& name, const std::string& target,
                           const PreparedModel& model);

}  // namespace midge::host
