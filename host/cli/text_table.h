#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

using TextRow = std::vector<std::string>;

// Lines up the cells. `alignments` has '<' or '>' for each column.
std::string TextTable(std::string_view alignments, const std::vector<TextRow>& rows);

}  // namespace midge::host
