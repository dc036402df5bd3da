#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

struct CsvRow {
  size_t line = 1;
  std::vector<std::string> cells;  // Trimmed. The last one is not empty.

  // It starts with "#", but not with a spreadsheet's error value such as "#DIV/0!".
  bool IsComment() const;
};

// Visits each row that holds anything. Cells are separated by tabs, semicolons, bars or commas,
// whichever most lines have; failing that by spaces, if `spaces_separate`.
void ForEachCsvRow(std::string_view text, std::string_view name, bool spaces_separate,
                   const std::function<void(const CsvRow&)>& visit);

}  // namespace midge::host
