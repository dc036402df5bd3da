#include "cli/checklist.h"

#include <fmt/core.h>

#include "check/fit.h"
#include "check/soundness.h"
#include "support/text.h"

namespace midge::host {

void BoardLimits::AddTo(Subcommand& command) {
  command.Add("--ram", &ram, "The RAM that the arena may take: 64K, 64kB or 0x10000").Bytes();
  command.Add("--flash", &flash, "The flash that the model and its code may take").Bytes();
}

std::vector<Finding> RunChecklist(const PreparedModel& model, const ModelOptions& options,
                                  const BoardLimits& limits, const std::string& unaligned_array) {
  Fit fit(model, options.platform(), options.ToDeviceOptions());
  return {CheckMetadata(model),
          CheckOptions(model),
          CheckAlignment(model, unaligned_array),
          fit.CheckArena(limits.ram),
          fit.CheckFlash(limits.flash),
          fit.CheckStack(limits.stack),
          CheckSpeed(model, options.platform())};
}

std::string ChecklistText(const std::vector<Finding>& findings) {
  constexpr const char* kMarks[] = {"-", "ok", "warn", "FAIL"};
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{:<6}{:<11}{}\n", kMarks[static_cast<int>(finding.verdict)], finding.topic,
                        Printable(finding.summary));
    for (const std::string& line : finding.details)
      text += fmt::format("{:8}{}\n", "", Printable(line));
  }
  return text;
}

JsonList ChecklistJson(const std::vector<Finding>& findings) {
  constexpr const char* kVerdicts[] = {"skipped", "passed", "warning", "failed"};
  JsonList list;
  for (const Finding& finding : findings) {
    list.emplace_back(JsonObject{{"topic", finding.topic},
                                 {"verdict", kVerdicts[static_cast<int>(finding.verdict)]},
                                 {"summary", finding.summary},
                                 {"details", finding.details}} +
                      finding.figures);
  }
  return list;
}

std::vector<std::string> FailedTopics(const std::vector<Finding>& findings) {
  std::vector<std::string> topics;
  for (const Finding& finding : findings) {
    if (finding.verdict == Verdict::kFailed) topics.emplace_back(finding.topic);
  }
  return topics;
}

Outcome Conclude(const std::vector<std::string>& failed_topics) {
  if (failed_topics.empty()) return Outcome::kDone;
  std::fflush(stdout);
  fmt::print(stderr, "midge: {} failed: {}.\n", Counted(failed_topics.size(), "check"),
             Join(failed_topics, ", "));
  return Outcome::kFailed;
}

}  // namespace midge::host
