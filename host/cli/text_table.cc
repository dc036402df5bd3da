#include "cli/text_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace midge::host {

namespace {

// In a terminal's columns, which fmt counts as it pads. No character has more of them than bytes.
size_t WidthOf(const std::string& cell) {
  const size_t padding = fmt::formatted_size("{:{}}", cell, cell.size()) - cell.size();
  return cell.size() - padding;
}

}  // namespace

std::string TextTable(std::string_view alignments, const std::vector<TextRow>& rows) {
  std::vector<size_t> widths(alignments.size());
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), WidthOf(Printable(row[i])));
    }
  }

  std::string table;
  for (const TextRow& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]), padding(widths[i] - WidthOf(cell), ' ');
      line += alignments[i] == '>' ? padding + cell : cell + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    table += line + "\n";
  }
  return table;
}

}  // namespace midge::host
