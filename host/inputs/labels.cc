#include "inputs/labels.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/numbers.h"
#include "formats/text_file.h"
#include "run/convert.h"
#include "run/feed.h"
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

// From lines such as "0 cat", "1,dog" or "2: bird", in any order and after any headings.
std::optional<Names> NumberedNames(const Names& lines) {
  std::map<size_t, std::string> numbered;
  for (const std::string& line : lines) {
    const size_t end = line.find_first_of(",;\t|: ");
    const std::optional<size_t> number = ParseCount(Bare(line.substr(0, end)));
    if (!number && numbered.empty()) continue;
    if (!number || end == std::string::npos) return std::nullopt;
    if (!numbered.emplace(*number, Bare(line.substr(end + 1))).second) return std::nullopt;
  }
  if (numbered.size() < 2 || numbered.begin()->first > 1 ||
      numbered.rbegin()->first != numbered.begin()->first + numbered.size() - 1) {
    return std::nullopt;
  }
  Names names;
  for (auto& [number, name] : numbered) names.push_back(std::move(name));
  return names;
}

bool IsHeading(const std::string& line) {
  constexpr const char* kHeadings[] = {"label", "labels", "class", "classes", "name", "names"};
  return std::any_of(std::begin(kHeadings), std::end(kHeadings),
                     [&](const char* word) { return strcasecmp(line.c_str(), word) == 0; });
}

// One score for two classes is the probability of the second.
bool Scores(const PortFacts& output, size_t class_count) {
  const size_t count = ElementCount(output.shape);
  return std::max<size_t>(count, 2) == class_count && count != 0;
}

std::optional<size_t> OutputScoring(const ModelFacts& model, size_t class_count) {
  for (size_t k = 0; k < model.outputs.size(); ++k) {
    if (Scores(model.outputs[k], class_count)) return k;
  }
  return std::nullopt;
}

// Each tidying is tried only while the count is wrong, so it cannot harm a name such as "#" or "1
// up".
Names NamesInFile(const std::string& path, const ModelFacts& model) {
  const std::string text = DecodeText(ReadFile(path), path);
  if (text.find_first_of("[{") == 0 && EndsWith(path, ".json")) {
    Fail("{} is JSON. Give a text file with one name on each line.", path);
  }
  Names names = BarePieces(text, "\n");
  if (std::optional<Names> numbered = NumberedNames(names)) {
    if (OutputScoring(model, numbered->size())) names = std::move(*numbered);
  }
  const auto misfits = [&] { return !names.empty() && !OutputScoring(model, names.size()); };
  if (misfits()) {
    const auto is_comment = [](const std::string& line) { return StartsWith(line, "# "); };
    names.erase(std::remove_if(names.begin(), names.end(), is_comment), names.end());
  }
  if (misfits() && IsHeading(names[0])) names.erase(names.begin());
  if (misfits() && names.size() == 1) names = BarePieces(names[0], kSeparators);
  for (const std::string& name : names) {
    if (name.find('\t') == std::string::npos && Printable(name) != name) {
      Fail("{} has the name \"{}\", which is not plain UTF-8. Save the file as UTF-8.", path,
           Printable(name));
    }
  }
  return names;
}

}  // namespace

Labels::Labels(const std::string& argument, const ModelFacts& model) : outputs_(model.outputs) {
  if (argument.empty()) {
    if (outputs_.empty() || outputs_[0].bytes == 0) Fail("the model has no output to score.");
    names_.resize(std::max<size_t>(ElementCount(outputs_[0].shape), 2));
    for (size_t i = 0; i < names_.size(); ++i) names_[i] = std::to_string(i);
    return;
  }
  const bool is_list =
      argument.find(',') != std::string::npos && access(argument.c_str(), F_OK) != 0;
  names_ = is_list ? BarePieces(argument, ",") : NamesInFile(argument, model);
  const std::optional<size_t> output = OutputScoring(model, names_.size());
  if (!output) {
    Names shapes;
    for (const PortFacts& port : outputs_) shapes.push_back(TupleText(port.shape));
    Fail(
        "--labels gives {}{}, but the model's output has shape {}. Give one name for each score, "
        "one to a line; to score files by a list of their classes, use --truth.",
        Counted(names_.size(), "name"),
        names_.empty() ? ""
                       : fmt::format(", from \"{}\" to \"{}\"", Printable(names_.front()),
                                     Printable(names_.back())),
        Join(shapes, " or "));
  }
  output_index_ = *output;
}

std::optional<size_t> Labels::Find(std::string_view text) const {
  const std::string wanted(text);
  auto found = std::find(names_.begin(), names_.end(), wanted);
  if (found == names_.end()) {
    found = std::find_if(names_.begin(), names_.end(), [&](const std::string& name) {
      return strcasecmp(name.c_str(), wanted.c_str()) == 0;
    });
  }
  if (found != names_.end()) return found - names_.begin();
  // A class's number may have been saved as a float.
  const std::optional<double> number = ParseReal(text);
  if (!number || !(*number >= 0 && *number < static_cast<double>(size()))) return std::nullopt;
  if (*number != std::floor(*number)) return std::nullopt;
  return static_cast<size_t>(*number);
}

std::vector<Score> Labels::Top(std::string_view bytes, size_t count) const {
  std::vector<double> values =
      RealValues(BytesOfPort(outputs_, output_index_, 1, bytes), outputs_[output_index_]);
  if (values.size() == 1) values.insert(values.begin(), 1 - values[0]);
  std::vector<Score> scores(size());
  for (size_t i = 0; i < size(); ++i) scores[i] = {i, values[i]};
  std::stable_sort(scores.begin(), scores.end(), [](const Score& a, const Score& b) {
    return a.value > b.value || (std::isnan(b.value) && !std::isnan(a.value));
  });
  scores.resize(std::min(count, size()));
  return scores;
}

}  // namespace midge::host
