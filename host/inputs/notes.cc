#include "inputs/notes.h"

#include <algorithm>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {

void Notes::Add(const std::string& note) {
  if (counts_[note]++ == 0) order_.push_back(note);
}

void Notes::RequireAllUsed(const InputOptions& options) const {
  constexpr const char* kValues = "pictures, sound, CSV files and arrays";
  const struct {
    const char* option;
    bool given;
    const char* applies_to;
  } rules[] = {
      {"--resize", !options.resize.empty(), "pictures"},
      {"--bgr", options.bgr, "pictures for a colour input"},
      {"--scale", !options.scale.empty(),
       "pictures, sound, and uint8 or int16 arrays (use --mean and --std for other numbers)"},
      {"--mean", !options.mean.empty(), kValues},
      {"--std", !options.deviation.empty(), kValues},
      {"--sample-rate", options.sample_rate != 0, "sound"},
      {"--length", !options.length.empty(), "sound and CSV files"},
      {"--hop", !options.hop.empty(), "sound and CSV files"},
      {"--columns", !options.table.columns.empty(), "CSV files"},
      {"--class-column", !options.table.class_column.empty(), "CSV files"},
      {"--decimal", !options.table.decimal_mark.empty(), "CSV files"},
      {"--skip-lines", options.table.skipped_lines != 0, "CSV files"},
  };
  for (const auto& rule : rules) {
    if (!rule.given || used_.count(rule.option) != 0) continue;
    Fail("{} applies only to {}, and no input is such. Leave it out.", rule.option,
         rule.applies_to);
  }
}

std::vector<std::string> Notes::Lines(size_t file_count) const {
  if (file_count == 1) return order_;
  // Pictures of a thousand sizes would give a thousand notes, so the rarest go.
  constexpr size_t kMaxLines = 12;
  std::vector<std::string> commonest = order_;
  std::stable_sort(commonest.begin(), commonest.end(),
                   [&](const auto& a, const auto& b) { return counts_.at(a) > counts_.at(b); });
  commonest.resize(std::min(commonest.size(), kMaxLines));

  std::vector<std::string> lines;
  for (const std::string& note : order_) {
    if (std::count(commonest.begin(), commonest.end(), note) == 0) continue;
    lines.push_back(fmt::format("{} ({})", note, Counted(counts_.at(note), "file")));
  }
  if (order_.size() > kMaxLines) {
    lines.push_back(fmt::format("and {} of that sort", Counted(order_.size() - kMaxLines, "note")));
  }
  return lines;
}

}  // namespace midge::host
