#pragma once

#include <string>

#include "analysis/prepared_model.h"
#include "run/benchmark.h"
#include "run/feed.h"

namespace midge::host {

// Returns, for each step, each output in turn.
std::string RunOnHost(PreparedModel& model, const Feed& feed);

// One step of the values that a benchmark makes up.
Feed MadeUpFeed(PreparedModel& model);

// `inputs` holds one step, or is empty for a made-up one.
Benchmark BenchOnHost(PreparedModel& model, std::string_view inputs);

}  // namespace midge::host
