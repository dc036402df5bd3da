#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

// The names of a model's classes: one to a line, each perhaps with its number, or all on one line.
// A title, a heading or comments are dropped only if that makes the count fit, so that a name such
// as "label" or "1 up" comes to no harm.
std::vector<std::string> ReadLabelFile(const std::string& path,
                                       const std::function<bool(size_t)>& count_fits);

// Whether a table would put this above a column of classes.
bool IsClassHeading(const std::string& cell);

}  // namespace midge::host
