// What a model takes of each memory when its activations are spread over regions.
#pragma once

#include <vector>

#include "analysis/prepared_model.h"

namespace midge::host {

struct RegionNeeds {
  std::vector<size_t> sizes;
  std::vector<size_t> used;
  size_t arena_bytes = 0;
  size_t left_over = 0;  // The activations that stay in the arena.
};

// It plans anew, unless the model was compiled for those very regions.
RegionNeeds PlanForRegions(const PreparedModel& model, const std::vector<size_t>& sizes);

}  // namespace midge::host
