// The class that each sample really has.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/labels.h"
#include "inputs/samples.h"

namespace midge::host {

using Truth = std::vector<std::optional<size_t>>;

// From `path` (--truth) if it is not empty, else from a table's class column, else from the names
// of the files and their folders.
Truth FindTruth(const Samples& samples, const Labels& labels, const std::string& path);

}  // namespace midge::host
