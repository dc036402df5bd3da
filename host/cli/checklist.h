// The limits of a board, the checks against them, and how their findings are printed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/finding.h"
#include "cli/model_options.h"

namespace midge::host {

struct BoardLimits {
  // --ram and --flash.
  void AddTo(Subcommand& command);

  uint64_t ram = 0;  // Zero for none.
  uint64_t flash = 0;
  uint64_t stack = 0;
};

// Every check of `midge check` but the budgets. `unaligned_array` is ModelFile's.
std::vector<Finding> RunChecklist(const PreparedModel& model, const ModelOptions& options,
                                  const BoardLimits& limits,
                                  const std::string& unaligned_array = "");

std::string ChecklistText(const std::vector<Finding>& findings);
JsonList ChecklistJson(const std::vector<Finding>& findings);

// The topics of those that failed.
std::vector<std::string> FailedTopics(const std::vector<Finding>& findings);
// Names the failed topics on standard error, if there are any.
Outcome Conclude(const std::vector<std::string>& failed_topics);

}  // namespace midge::host
