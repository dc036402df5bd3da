// How far a converted model's outputs are from those of the float model that it came from.
#pragma once

#include <optional>
#include <vector>

#include "analysis/prepared_model.h"
#include "run/feed.h"

namespace midge::host {

struct OutputError {
  double largest = 0;
  double root_mean_square = 0;
  double signal_to_noise_db = 0;  // Infinite if there is no error.
  // Of the samples, how many have the same highest score; for an output that is a row of scores.
  std::optional<size_t> same_top_class;
};

// Runs each step of `samples`, whose inputs are `original`'s, from a reset.
std::vector<OutputError> MeasureError(PreparedModel& converted, const ModelFacts& original,
                                      const Feed& samples, const std::vector<Array>& expected);

}  // namespace midge::host
