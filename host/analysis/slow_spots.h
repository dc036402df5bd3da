// What makes a model slower than it need be, found without running it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/prepared_model.h"
#include "target/targets.h"

namespace midge::host {

struct SlowSpot {
  // "float_layers", "quantize_pair", "float_ports", "unfused_activation" or "portable_kernel".
  std::string_view kind;
  std::vector<size_t> nodes;  // Into ModelFacts::nodes.
  std::string text;           // The cause and the remedy.
};

// Of a compiled model, it leaves out what the compiler has removed.
std::vector<SlowSpot> FindSlowSpots(const PreparedModel& model, const Platform& platform);

}  // namespace midge::host
