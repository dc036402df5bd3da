#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ops/target.h"

namespace midge::host {

struct CompileOptions {
  Goal goal = Goal::kBalanced;
  // The most arena_bytes. The compiler then finds the fastest plan that fits.
  std::optional<size_t> ram_limit;
  // Run no pass, and overlap no buffers, so that an observer sees each tensor of the model.
  bool keep_tensors = false;
  // Take an unknown custom operator for a function that the user supplies.
  bool accept_custom = false;
  // The sizes of further memories for the activations, fastest first.
  std::vector<size_t> regions = {};
  // Carry a map for checked mode, and run no pass that removes a tensor.
  bool checked = false;
};

// The values of --optimize.
std::vector<std::string> GoalNames();
Goal GoalNamed(const std::string& name);

}  // namespace midge::host
