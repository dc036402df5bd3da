// The numbers in a CSV file, without its titles, headings and comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

struct TableOptions {
  std::vector<std::string> columns;  // Headings, numbers from 1 or ranges of them. Empty for all.
  std::string class_column;          // Empty for none.
  std::string decimal_mark;          // "point", "comma", or empty if the file must show which.
  size_t skipped_lines = 0;
};

struct NumberTable {
  size_t columns = 0;
  std::vector<double> values;         // Row by row.
  std::vector<std::string> classes;   // For each row, its cell in the class column.
  std::vector<std::string> headings;  // Of the columns, if they have any.
  size_t heading_rows = 0;
  bool had_index_column = false;  // A first column with no heading, as pandas writes.
  bool had_decimal_commas = false;

  size_t rows() const { return values.size() / columns; }
};

// Errors start with `name`, and give the line and the value.
NumberTable ParseNumberTable(std::string_view text, std::string_view name,
                             const TableOptions& options);

}  // namespace midge::host
