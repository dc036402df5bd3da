#include "formats/csv.h"

#include <csv.h>

#include <algorithm>

#include "formats/text_file.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Splits lines into rows. A quoted cell may span several lines.
class RowSplitter {
 public:
  explicit RowSplitter(char separator) : separator_(separator) {
    csv_init(&parser_, CSV_STRICT_FINI | CSV_STRICT);
    csv_set_delim(&parser_, separator);
  }
  ~RowSplitter() { csv_free(&parser_); }
  RowSplitter(const RowSplitter&) = delete;
  RowSplitter& operator=(const RowSplitter&) = delete;

  // Returns the number of the line at which the quotes are wrong, or zero.
  size_t Split(std::string_view text, const std::function<void(const CsvRow&)>& visit) {
    size_t line = 1;
    for (; !text.empty(); ++line) {
      const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
      if (csv_parse(&parser_, text.data(), length, AddCell, EndRow, this) != length) return line;
      text.remove_prefix(length);
      if (text.empty() && csv_fini(&parser_, AddCell, EndRow, this) != 0) return line;
      // The visitor may throw, which must not pass through the library's C code.
      if (!complete_) continue;
      row_.line = line;
      while (!row_.cells.empty() && row_.cells.back().empty()) row_.cells.pop_back();
      if (!row_.cells.empty()) visit(row_);
      row_.cells.clear();
      complete_ = false;
    }
    return 0;
  }

 private:
  static void AddCell(void* data, size_t size, void* context) {
    auto* self = static_cast<RowSplitter*>(context);
    const std::string_view cell = Trimmed({static_cast<const char*>(data), size});
    if (self->separator_ != ' ' || !cell.empty()) self->row_.cells.emplace_back(cell);
  }
  static void EndRow(int /*terminator*/, void* context) {
    static_cast<RowSplitter*>(context)->complete_ = true;
  }

  char separator_;
  csv_parser parser_ = {};
  CsvRow row_;
  bool complete_ = false;
};

// Commas come last, since they may be decimal ones.
char FindSeparator(std::string_view text, char otherwise) {
  constexpr size_t kSampleBytes = 1 << 16;
  const std::string_view sample = text.substr(0, text.find('\n', kSampleBytes));
  char best = otherwise;
  size_t most_rows = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    size_t split_rows = 0;
    bool last_is_split = false;
    RowSplitter(separator).Split(sample, [&](const CsvRow& row) {
      if (row.IsComment()) return;
      last_is_split = row.cells.size() > 1;
      split_rows += last_is_split;
    });
    // A title with a comma in it says nothing of the rows below.
    if (split_rows > most_rows && (last_is_split || split_rows > 1)) {
      best = separator;
      most_rows = split_rows;
    }
  }
  return best;
}

}  // namespace

bool CsvRow::IsComment() const {
  const std::string& first = cells[0];
  const bool is_error = first == "#N/A" || (first.find(' ') == std::string::npos &&
                                            (EndsWith(first, "!") || EndsWith(first, "?")));
  return StartsWith(first, "#") && !is_error;
}

void ForEachCsvRow(std::string_view text, std::string_view name, bool spaces_separate,
                   const std::function<void(const CsvRow&)>& visit) {
  // Excel names the separator so. The line's end stays, to keep the lines' numbers.
  const bool declared = StartsWith(text, "sep=") && text.find('\n') == 5;
  const char separator = declared ? text[4] : FindSeparator(text, spaces_separate ? ' ' : ',');
  if (const size_t line = RowSplitter(separator).Split(text.substr(declared ? 5 : 0), visit)) {
    Fail("{}, line {}: a quote is out of place, or is never closed. Quote the whole cell.", name,
         line);
  }
}

}  // namespace midge::host
