// Gives two models the same real values, each in its own types.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/prepared_model.h"
#include "run/feed.h"

namespace midge::host {

using ReadFiles = std::function<Feed(const ModelFacts& model, std::vector<std::string> paths)>;

// `paths` are in the order of the first model's inputs, and need to suit only one of the models.
// With none, the values are made up. Fails unless the models' inputs correspond.
std::pair<Feed, Feed> SharedFeed(PreparedModel& first, PreparedModel& second,
                                 const std::vector<std::string>& paths, const ReadFiles& read);

}  // namespace midge::host
