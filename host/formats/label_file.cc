#include "formats/label_file.h"

#include <strings.h>

#include <algorithm>
#include <map>

#include "formats/csv.h"
#include "formats/numbers.h"
#include "formats/text_file.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kSeparators = ",;\t|";

// Without the quotes and the empty cells that a spreadsheet adds.
std::string Bare(std::string_view text) {
  text = Trimmed(text);
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
  text = Trimmed(text.substr(0, text.find_last_not_of(kSeparators) + 1));
  const bool quoted = StartsWith(text, "\"") && text.find('"', 1) == text.size() - 1;
  return std::string(quoted ? Trimmed(text.substr(1, text.size() - 2)) : text);
}

Names BarePieces(std::string_view text, std::string_view separators) {
  Names names;
  for (const std::string& piece : Split(text, separators)) {
    if (std::string name = Bare(piece); !name.empty()) names.push_back(std::move(name));
  }
  return names;
}

using Rows = std::vector<Names>;

// Empty if the text is no CSV, as a name with a quote in it makes it.
Rows AsTable(std::string_view text) {
  Rows rows;
  try {
    ForEachCsvRow(text, "", false, [&](const CsvRow& row) {
      Names& cells = rows.emplace_back(row.cells);
      cells.erase(std::remove(cells.begin(), cells.end(), ""), cells.end());
    });
  } catch (const Failure&) {
    return {};
  }
  return rows;
}

// For lines such as "0 cat" and "1: dog".
Rows SplitAfterFirstWord(const Names& lines) {
  Rows rows;
  for (const std::string& line : lines) {
    const size_t end = line.find_first_of(": ");
    rows.push_back(end == std::string::npos
                       ? Names{line}
                       : Names{line.substr(0, end), Bare(line.substr(end + 1))});
  }
  return rows;
}

// Empty unless, after any headings, that one of the first two columns counts the rows from 0 or 1.
Names OrderedByNumber(const Rows& rows, size_t column) {
  std::map<double, std::string> numbered;
  for (const Names& cells : rows) {
    const double number = cells.size() < 2 ? -1 : ParseReal(cells[column]).value_or(-1);
    if (!(number >= 0) && numbered.empty()) continue;
    if (!(number >= 0) || !numbered.emplace(number, cells[1 - column]).second) return {};
  }
  Names names;
  const size_t first = numbered.count(0) != 0 ? 0 : 1;
  for (auto& [number, name] : numbered) {
    if (number != static_cast<double>(first + names.size())) return {};
    names.push_back(std::move(name));
  }
  return names;
}

Names NamesIn(const std::string& text, const std::function<bool(size_t)>& count_fits) {
  Names names = BarePieces(text, "\n");
  const Rows table = AsTable(text);
  for (const Names& numbered : {OrderedByNumber(table, 0), OrderedByNumber(table, 1),
                                OrderedByNumber(SplitAfterFirstWord(names), 0)}) {
    if (count_fits(numbered.size())) return numbered;
  }
  const auto misfits = [&] { return !names.empty() && !count_fits(names.size()); };
  if (misfits()) {
    const auto is_comment = [](const std::string& line) { return StartsWith(line, "# "); };
    names.erase(std::remove_if(names.begin(), names.end(), is_comment), names.end());
  }
  if (misfits() && IsClassHeading(names[0])) names.erase(names.begin());
  return misfits() && names.size() == 1 ? BarePieces(names[0], kSeparators) : names;
}

}  // namespace

Names ReadLabelFile(const std::string& path, const std::function<bool(size_t)>& count_fits) {
  if (EndsWith(path, ".json")) Fail("{} is JSON. Give a text file with one name to a line.", path);
  Names names = NamesIn(DecodeText(ReadFile(path), path), count_fits);
  for (std::string& name : names) {
    std::replace(name.begin(), name.end(), '\t', ' ');
    if (Printable(name) == name) continue;
    Fail(
        "{} has the name \"{}\", which has a control character or is not UTF-8. Save it as plain "
        "UTF-8 text.",
        path, Printable(name));
  }
  return names;
}

bool IsClassHeading(const std::string& cell) {
  constexpr const char* kHeadings[] = {"label", "labels", "class", "classes", "category", "target"};
  return std::any_of(std::begin(kHeadings), std::end(kHeadings),
                     [&](const char* word) { return strcasecmp(cell.c_str(), word) == 0; });
}

}  // namespace midge::host
