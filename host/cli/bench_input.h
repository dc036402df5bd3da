#pragma once

#include <string>

#include "cli/input_options.h"

namespace midge::host {

// The first step of --input, for a command that measures one invoke. Empty for a made-up one.
inline std::string ReadFirstStep(const ModelFacts& model, const InputOptions& options) {
  if (options.paths.empty()) return "";
  return ReadInputs(model, options).bytes.substr(0, TotalBytes(model.inputs));
}

}  // namespace midge::host
