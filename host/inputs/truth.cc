#include "inputs/truth.h"

#include <strings.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "formats/csv.h"
#include "formats/label_file.h"
#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/numbers.h"
#include "formats/text_file.h"
#include "inputs/file_kind.h"
#include "run/convert.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

size_t ClassOf(const std::string& text, const Labels& labels, const std::string& place) {
  if (const std::optional<size_t> found = labels.Find(text)) return *found;
  Fail("{}: \"{}\" is no class. Expected a name from --labels, or a number from 0 to {}.", place,
       Printable(text), labels.size() - 1);
}

Truth FromList(const std::vector<std::string>& classes, const Samples& samples,
               const Labels& labels, const std::string& source) {
  if (classes.size() != samples.size()) {
    Fail("{} gives the classes of {}, but --input has {}. Give one class for each.", source,
         Counted(classes.size(), "sample"), Grouped(samples.size()));
  }
  Truth truth;
  for (const std::string& text : classes) {
    truth.emplace_back(
        ClassOf(text, labels, fmt::format("{}, sample {}", source, truth.size() + 1)));
  }
  return truth;
}

// Numbers of classes, or a row of scores for each sample.
std::vector<std::string> ClassesInArray(const Array& array, size_t class_count) {
  const std::vector<double> values = RealValues(array.data, array.dtype);
  const size_t width =
      array.shape.size() > 1 && array.shape.back() == class_count ? class_count : 1;
  std::vector<std::string> classes;
  for (const double* row = values.data(); row < values.data() + values.size(); row += width) {
    const auto best = static_cast<double>(std::max_element(row, row + width) - row);
    classes.push_back(fmt::format("{}", width == 1 ? *row : best));
  }
  return classes;
}

// Unlike text, an array's 3 is the fourth class even where another class is named "3".
Truth FromArray(const KeyedPath& source, const Samples& samples, const Labels& labels) {
  const std::string file = ReadFile(source.path);
  Array array;
  if (HasNpyMagic(file)) {
    array = DecodeNpy(file, source.path);
  } else {
    const NpzArchive archive(file, source.path);
    if (source.key.empty() && archive.keys().size() > 1) archive.RefuseChoice("has several arrays");
    array = archive.Read(source.key.empty() ? archive.keys()[0] : source.key);
  }
  std::vector<std::string> classes = ClassesInArray(array, labels.size());
  for (std::string& text : classes) {
    const std::optional<size_t> number = ParseCount(text);
    if (number && *number < labels.size()) text = labels.Name(*number);
  }
  return FromList(classes, samples, labels, source.path);
}

// A sample goes by any tail of its path, with or without the extension.
class FileIndex {
 public:
  static constexpr size_t kSeveral = SIZE_MAX;

  explicit FileIndex(const Samples& samples) {
    for (size_t i = 0; i < samples.size(); ++i) {
      for (std::string tail = samples.FileOf(i);; tail.erase(0, tail.find('/') + 1)) {
        for (const std::string& name : {tail, tail.substr(0, tail.rfind('.'))}) {
          if (size_t& index = indices_.emplace(name, i).first->second; index != i) index = kSeveral;
        }
        if (tail.find('/') == std::string::npos) break;
      }
    }
  }

  // The list may have been written with longer paths, or on Windows.
  std::optional<size_t> Find(std::string name) const {
    std::replace(name.begin(), name.end(), '\\', '/');
    for (bool is_whole = true;; name.erase(0, name.find('/') + 1), is_whole = false) {
      const auto found = indices_.find(name);
      if (found != indices_.end() && (is_whole || found->second != kSeveral)) return found->second;
      if (name.find('/') == std::string::npos) return std::nullopt;
    }
  }

 private:
  std::map<std::string, size_t> indices_;
};

using Cells = std::vector<std::string>;

// The rows of a text file of classes, below the heading of its class column if it has one.
class ClassTable {
 public:
  ClassTable(const std::string& path, const Labels& labels) : path_(path), labels_(labels) {
    ForEachCsvRow(DecodeText(ReadFile(path), path), path, false, [&](const CsvRow& row) {
      const auto heading = std::find_if(row.cells.begin(), row.cells.end(), IsClassHeading);
      if (!column_ && heading != row.cells.end() && !labels.Find(*heading)) {
        column_ = heading - row.cells.begin();
        rows_.clear();
      } else if (!row.IsComment()) {
        rows_.push_back(row);
      }
    });
  }

  // Nothing if no row names a file of the samples.
  std::optional<Truth> ByFile(const Samples& samples) const {
    const FileIndex files(samples);
    Truth truth(samples.size());
    bool names_files = false;
    for (const CsvRow& row : rows_) {
      const Cells cells = CellsOf(row);
      const auto name = std::find_if(cells.begin(), cells.end(), [&](const std::string& cell) {
        return (!column_ || &cell != cells.data() + *column_) && files.Find(cell);
      });
      if (cells.size() < 2 || name == cells.end()) continue;
      names_files = true;
      const size_t index = files.Find(*name).value();
      if (index == FileIndex::kSeveral) {
        Fail("{}: several files are named {}. Give its folder too.", Place(row), Printable(*name));
      }
      const size_t found =
          ClassOf(ClassCell(row, cells, name - cells.begin()), labels_, Place(row));
      if (truth[index].value_or(found) != found) {
        Fail("{}: {} was given another class before. Keep one.", Place(row), Printable(*name));
      }
      truth[index] = found;
    }
    return names_files ? std::optional(truth) : std::nullopt;
  }

  Cells InOrder(const Samples& samples) const {
    Cells classes;
    for (const CsvRow& row : rows_) {
      if (row.cells.size() > 1 && !samples.files().empty()) {
        Fail("{} names none of the files, such as {}. Start each row with a file's name.", path_,
             Printable(samples.FileOf(0)));
      }
      std::string text = ClassCell(row, row.cells, row.cells.size() == 1 ? SIZE_MAX : 0);
      const bool is_heading =
          classes.empty() && rows_.size() > samples.size() && !labels_.Find(text);
      if (!is_heading) classes.push_back(std::move(text));
    }
    return classes;
  }

 private:
  std::string Place(const CsvRow& row) const { return fmt::format("{}, line {}", path_, row.line); }

  // A line with no separator may still be "cat_1.png 3".
  static Cells CellsOf(const CsvRow& row) {
    const std::string& line = row.cells[0];
    const size_t space = line.find(' ', line.find('.'));
    if (row.cells.size() > 1 || space == std::string::npos) return row.cells;
    return {line.substr(0, space), std::string(Trimmed(std::string_view(line).substr(space)))};
  }

  std::string ClassCell(const CsvRow& row, Cells cells, size_t name_column) const {
    if (column_) return *column_ < cells.size() ? cells[*column_] : "";
    if (name_column < cells.size()) cells.erase(cells.begin() + name_column);
    cells.erase(std::remove(cells.begin(), cells.end(), ""), cells.end());
    if (cells.size() == 1) return cells[0];
    Fail("{} has several cells that could be the class. Head its column \"label\".", Place(row));
  }

  const std::string& path_;
  const Labels& labels_;
  std::vector<CsvRow> rows_;
  std::optional<size_t> column_;
};

Truth FromText(const std::string& path, const Samples& samples, const Labels& labels) {
  const ClassTable table(path, labels);
  const std::optional<Truth> truth = samples.files().empty() ? std::nullopt : table.ByFile(samples);
  if (!truth) return FromList(table.InOrder(samples), samples, labels, path);
  const auto missing = std::find(truth->begin(), truth->end(), std::nullopt);
  if (missing == truth->end()) return *truth;
  Fail("{} gives no class for {}. Add a row with its name and its class.", path,
       Printable(samples.FileOf(missing - truth->begin())));
}

// The nearest folder that is a class; else the longest label that starts the file's name.
std::optional<size_t> ClassInPath(const std::string& path, size_t folder_length,
                                  const Labels& labels) {
  std::vector<std::string> parts = Split(path, "/");
  const std::string file = parts.back();
  const size_t first_inside = Split(path.substr(0, folder_length), "/").size();
  for (size_t depth = parts.size() - 1; depth-- > 0 && depth + 1 >= first_inside;) {
    const std::optional<size_t> found = labels.Find(parts[depth]);
    // The folder that was given may be a class's own, but a number in its name means nothing.
    if (found && (depth >= first_inside || labels.Name(*found) == parts[depth])) return found;
  }
  std::optional<size_t> best;
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::string& name = labels.Name(i);
    if (ParseCount(name) || strncasecmp(file.c_str(), name.c_str(), name.size()) != 0) continue;
    if (std::isalpha(static_cast<unsigned char>(file[name.size()]))) continue;
    if (!best || name.size() > labels.Name(*best).size()) best = i;
  }
  return best;
}

}  // namespace

Truth FindTruth(const Samples& samples, const Labels& labels, const std::string& path) {
  if (!path.empty()) {
    const KeyedPath source = SplitKey(path);
    const FileKind kind = KindByName(source.path);
    return kind == FileKind::kNpy || kind == FileKind::kNpz ? FromArray(source, samples, labels)
                                                            : FromText(path, samples, labels);
  }
  if (!samples.classes().empty()) {
    return FromList(samples.classes(), samples, labels, samples.FileOf(0));
  }
  Truth truth(samples.size());
  for (size_t i = 0; i < samples.files().size(); ++i) {
    const std::string& file = samples.files()[i];
    truth[i] = ClassInPath(
        file, samples.folder().empty() ? file.rfind('/') + 1 : samples.folder().size(), labels);
  }
  return truth;
}

}  // namespace midge::host
