// How two models lie against each other in memory.
#pragma once

#include "midge/types.h"

namespace midge::service {

enum class Overlap : uint8_t {
  kNone,
  kActivations,  // They may take turns, but neither may run while the other is paused.
  kLasting,      // Running one damages the other.
};

Overlap OverlapOf(const midge_model& a, const midge_model& b);

// The failure of the model's set-up, if it has not succeeded.
midge_status CheckSetUp(const midge_model& model);

}  // namespace midge::service
