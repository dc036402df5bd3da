#include "cli/predictions.h"

#include <fmt/core.h>

#include "cli/printing.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string ScoreText(double score) { return fmt::format("{:.3f}", score); }

}  // namespace

Predictions::Predictions(const Labels& labels, const Samples& samples, Truth truth, size_t top)
    : labels_(labels),
      samples_(samples),
      truth_(std::move(truth)),
      top_(std::min(top, labels.size())),
      by_class_(labels.size()) {}

// By name, since a list may have two classes of one name.
bool Predictions::IsRight(const Invoke& invoke) const {
  return labels_.Name(invoke.top[0].index) == labels_.Name(truth_[invoke.sample].value());
}

void Predictions::Add(size_t sample, size_t steps, std::string_view outputs) {
  for (size_t step = 0; step < steps; ++step) {
    invokes_.push_back({sample, samples_.splits_steps() ? sample : step,
                        labels_.Top(outputs.substr(step * (outputs.size() / steps)), top_)});
    if (!truth_[sample]) continue;
    for (Tally* tally : {&total_, &by_class_[*truth_[sample]]}) {
      tally->right += IsRight(invokes_.back());
      ++tally->scored;
    }
  }
}

std::string Predictions::Text() const {
  std::vector<TextRow> rows;
  if (invokes_.size() == 1 && samples_.files().empty()) {
    for (const Score& score : invokes_[0].top) {
      rows.push_back({labels_.Name(score.index), ScoreText(score.value)});
    }
    return TextTable("<>", rows) + AccuracyText();
  }

  const bool has_steps = samples_.files().empty() || invokes_.size() > samples_.size();
  for (const Invoke& invoke : invokes_) {
    std::vector<std::string> place;
    if (!samples_.files().empty()) place.push_back(samples_.FileOf(invoke.sample));
    if (has_steps) place.push_back(fmt::format("step {}", invoke.step));
    TextRow& row = rows.emplace_back(TextRow{Join(place, ", ")});
    for (const Score& score : invoke.top) {
      row.insert(row.end(), {labels_.Name(score.index), ScoreText(score.value)});
    }
    const std::optional<size_t> truth = truth_[invoke.sample];
    row.push_back(truth && !IsRight(invoke) ? "wrong: is " + labels_.Name(*truth) : "");
  }
  std::string alignments = "<";
  for (size_t i = 0; i < top_; ++i) alignments += "<>";
  return TextTable(alignments + "<", rows) + AccuracyText();
}

std::string Predictions::AccuracyText() const {
  if (total_.scored == 0) return "";
  std::vector<TextRow> rows;
  const auto add = [&](const std::string& name, const Tally& tally) {
    rows.push_back({name, Percent(Ratio(tally.right, tally.scored)),
                    fmt::format("{} of {}", Grouped(tally.right), Grouped(tally.scored))});
  };
  for (size_t i = 0; i < by_class_.size(); ++i) {
    if (by_class_[i].scored != 0) add("  " + labels_.Name(i), by_class_[i]);
  }
  add("accuracy", total_);
  const size_t unscored = invokes_.size() - total_.scored;
  return "\n" + TextTable("<>>", rows) +
         (unscored == 0 ? ""
                        : fmt::format("That leaves out {} of no known class.\n",
                                      Counted(unscored, "result")));
}

Json Predictions::AccuracyJson() const {
  if (total_.scored == 0) return {};
  const auto figures = [](const Tally& tally) {
    return JsonObject{{"right", tally.right},
                      {"scored", tally.scored},
                      {"share", Ratio(tally.right, tally.scored)}};
  };
  JsonList classes;
  for (size_t i = 0; i < by_class_.size(); ++i) {
    if (by_class_[i].scored == 0) continue;
    classes.emplace_back(JsonObject{{"label", labels_.Name(i)}} + figures(by_class_[i]));
  }
  return figures(total_) + JsonObject{{"classes", classes}};
}

JsonObject Predictions::ToJson() const {
  JsonList predictions;
  for (const Invoke& invoke : invokes_) {
    JsonList top;
    for (const Score& score : invoke.top) {
      top.emplace_back(JsonObject{
          {"index", score.index}, {"label", labels_.Name(score.index)}, {"score", score.value}});
    }
    const std::optional<size_t> truth = truth_[invoke.sample];
    predictions.emplace_back(JsonObject{{"file", samples_.FileOf(invoke.sample)},
                                        {"step", invoke.step},
                                        {"top", top},
                                        {"truth", truth ? Json(labels_.Name(*truth)) : Json()}});
  }
  return {{"predictions", predictions}, {"accuracy", AccuracyJson()}};
}

}  // namespace midge::host
