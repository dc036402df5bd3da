#include "formats/number_table.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "formats/csv.h"
#include "formats/numbers.h"
#include "formats/text_file.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kMaxValues = size_t{1} << 26;

// True of "12%" and "1.2.3" too, so that a row of such cells is refused rather than skipped.
bool LooksNumeric(const std::string& cell) {
  const auto is_word = [](unsigned char c) { return std::isalpha(c) && std::tolower(c) != 'e'; };
  if (std::any_of(cell.begin(), cell.end(), is_word)) return ParseReal(cell).has_value();
  return cell.find_first_of("0123456789") != std::string::npos && std::tolower(cell[0]) != 'e';
}

// ",0,1,2", as pandas heads a table whose columns have no names.
bool IsNumbering(const std::vector<std::string>& cells) {
  for (size_t i = 1; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i - 1)) return false;
  }
  return cells[0].empty();
}

class TableParser {
 public:
  TableParser(std::string_view name, const TableOptions& options)
      : name_(name), options_(options), numbers_(options.decimal_mark) {}

  void Add(const CsvRow& row) {
    if (row.line <= options_.skipped_lines) return;
    if (chosen_.empty()) {
      if (row.IsComment() || IsHeading(row.cells)) return headings_.push_back(row.cells);
      ChooseColumns(row);
    }
    if (!row.IsComment()) AddValues(row);
  }

  NumberTable Finish() {
    if (chosen_.empty()) Fail("{} holds no row of numbers.", name_);
    if (const std::string doubt = numbers_.Doubt(); !doubt.empty()) {
      Fail("{}, {} Pass --decimal point or --decimal comma.", name_, doubt);
    }
    table_.columns = chosen_.size();
    table_.heading_rows = headings_.size();
    if (!headings_.empty() && headings_.back().size() == width_) {
      for (const size_t column : chosen_) table_.headings.push_back(headings_.back()[column]);
    }
    table_.had_decimal_commas = numbers_.saw_decimal_comma();
    return std::move(table_);
  }

 private:
  bool IsHeading(const std::vector<std::string>& cells) const {
    const auto is_asked_for = [&](const std::string& cell) {
      return !cell.empty() && !LooksNumeric(cell) &&
             (cell == options_.class_column ||
              std::count(options_.columns.begin(), options_.columns.end(), cell) != 0);
    };
    return std::none_of(cells.begin(), cells.end(), LooksNumeric) || IsNumbering(cells) ||
           std::any_of(cells.begin(), cells.end(), is_asked_for);
  }

  std::optional<size_t> FindHeading(const std::string& wanted) const {
    for (auto cells = headings_.rbegin(); cells != headings_.rend(); ++cells) {
      for (size_t i = 0; i < cells->size(); ++i) {
        std::string_view cell = (*cells)[i];
        if (StartsWith(cell, "#")) cell = Trimmed(cell.substr(1));
        if (strcasecmp(std::string(cell).c_str(), wanted.c_str()) == 0) return i;
      }
    }
    return std::nullopt;
  }

  // The first and last of the columns that "3", "2-5" or a heading names, counted from zero.
  std::pair<size_t, size_t> FindColumns(const std::string& wanted) const {
    const size_t dash = wanted.find('-');
    const auto first = ParseCount(wanted.substr(0, dash));
    const auto last = dash == std::string::npos ? first : ParseCount(wanted.substr(dash + 1));
    if (first && last && *first >= 1 && *first <= *last && *last <= width_) {
      return {*first - 1, *last - 1};
    }
    if (const auto found = FindHeading(wanted)) return {*found, *found};
    Fail("{} has no column \"{}\". Give a number from 1 to {}{}{}.", name_, Printable(wanted),
         width_, headings_.empty() ? "" : ", or one of: ",
         headings_.empty() ? "" : Printable(Shortened(Join(headings_.back(), ", "), 400)));
  }

  void ChooseColumns(const CsvRow& first) {
    width_ = first.cells.size();
    if (!options_.class_column.empty()) class_column_ = FindColumns(options_.class_column).first;
    for (const std::string& wanted : options_.columns) {
      const auto [from, to] = FindColumns(wanted);
      for (size_t column = from; column <= to; ++column) chosen_.push_back(column);
    }
    if (!chosen_.empty()) return;

    const bool headed = !headings_.empty() && headings_.back().size() == width_;
    size_t from = 0;
    while (first.cells[from].empty() && (!headed || headings_.back()[from].empty())) ++from;
    margin_ = from;
    table_.had_index_column = headed && headings_.back()[from].empty();
    for (size_t column = from + table_.had_index_column; column < width_; ++column) {
      if (column != class_column_) chosen_.push_back(column);
    }
    if (chosen_.empty()) Fail("{} has no column of numbers beside its classes.", name_);
  }

  void AddValues(const CsvRow& row) {
    const auto cell_at = [&](size_t column) {
      return column < row.cells.size() ? row.cells[column] : std::string();
    };
    size_t cells = row.cells.size();
    for (size_t column = 0; column < margin_; ++column) cells += !cell_at(column).empty();
    if (options_.columns.empty() && cells != width_) {
      Fail(
          "{}, line {} has {}, but the first row of numbers has {}. Mend it, or use --columns or "
          "--skip-lines.",
          name_, row.line, Counted(cells - std::min(cells, margin_), "value"), width_ - margin_);
    }
    for (const size_t column : chosen_) {
      const std::optional<double> value = numbers_.Parse(cell_at(column), row.line);
      if (!value) {
        Fail(
            "{}, line {}, column {}: expected a number, but found \"{}\". Mend it, or use "
            "--columns, --skip-lines or --decimal.",
            name_, row.line, column + 1, Printable(Shortened(cell_at(column), 40)));
      }
      table_.values.push_back(*value);
    }
    if (class_column_) table_.classes.push_back(cell_at(*class_column_));
    if (table_.values.size() > kMaxValues) {
      Fail("{} has more than the limit of {} values. Split it.", name_, Grouped(kMaxValues));
    }
  }

  std::string_view name_;
  const TableOptions& options_;
  LocalNumbers numbers_;
  std::vector<std::vector<std::string>> headings_;
  size_t width_ = 0;
  size_t margin_ = 0;           // Empty columns on the left.
  std::vector<size_t> chosen_;  // Empty until the first row of numbers.
  std::optional<size_t> class_column_;
  NumberTable table_;
};

}  // namespace

NumberTable ParseNumberTable(std::string_view text, std::string_view name,
                             const TableOptions& options) {
  TableParser parser(name, options);
  ForEachCsvRow(text, name, true, [&](const CsvRow& row) { parser.Add(row); });
  return parser.Finish();
}

}  // namespace midge::host
