// Set-up has four deep paths that most models never take. This finds which of them the models in
// a firmware can take.
#pragma once

#include <cstddef>
#include <optional>

#include "stack/firmware.h"

namespace midge::host::stack {

struct SetUpPaths {
  bool folds = true;           // It runs a kernel, because a node's inputs are all constant.
  bool nests = true;           // It recurses into a subgraph.
  bool outgrows_arena = true;  // It starts again with its own state on the stack.
  bool swaps_filter = true;    // It prepares a depthwise layer as a convolution.
};

struct EmbeddedModels {
  size_t count = 0;
  SetUpPaths paths = {false, false, false, false};
};

// Nothing if there is no .tflite in the firmware, or no reason to think that it runs no other.
std::optional<EmbeddedModels> FindEmbeddedModels(const Firmware& firmware);

}  // namespace midge::host::stack
