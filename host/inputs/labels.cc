#include "inputs/labels.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "formats/label_file.h"
#include "formats/numbers.h"
#include "formats/text_file.h"
#include "run/convert.h"
#include "run/feed.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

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
  if (is_list) {
    for (const std::string& name : Split(argument, ",")) names_.emplace_back(Trimmed(name));
  } else {
    names_ = ReadLabelFile(argument,
                           [&](size_t count) { return OutputScoring(model, count).has_value(); });
  }
  const std::optional<size_t> output = OutputScoring(model, names_.size());
  if (!output) {
    std::vector<std::string> shapes;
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
