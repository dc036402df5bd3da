#include "cli/text_table.h"

#include <algorithm>

#include "support/text.h"

namespace midge::host {

std::string TextTable(std::string_view alignments, const std::vector<TextRow>& rows) {
  std::vector<size_t> widths(alignments.size());
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), Printable(row[i]).size());
    }
  }

  std::string table;
  for (const TextRow& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]), padding(widths[i] - cell.size(), ' ');
      line += alignments[i] == '>' ? padding + cell : cell + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    table += line + "\n";
  }
  return table;
}

}  // namespace midge::host
