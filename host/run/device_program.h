// The sources that define target/firmware/program.h for a model. Each --mode has a function here.
#pragma once

#include <string>
#include <vector>

#include "analysis/prepared_model.h"
#include "target/source_tree.h"
#include "target/targets.h"

namespace midge::host {

struct DeviceOptions {
  std::vector<std::string> compiler_flags;
  int timeout_seconds = 600;
  uint32_t slice_cycles = 0;  // If not zero, a benchmark also invokes with this budget.
};

// Paths in the SourceTree that the function added its generated files to.
using Program = std::vector<std::string>;

// The interpreter with only these forms linked.
Program InterpreterWith(const std::vector<ListedForm>& forms, SourceTree& sources);
Program InterpreterWithAllOperators(SourceTree& sources);

// An interpreter's program, checked if the model is.
Program WithChecksOf(const PreparedModel& model, Program interpreter);

// The sources that `midge compile` writes for each model. Where there are several, a set-up takes
// the one whose number its configuration's "model" holds.
Program CompiledModels(const Platform& platform, const std::vector<const PreparedModel*>& models,
                       SourceTree& sources);

// For the model's own mode.
Program ProgramFor(const Platform& platform, const PreparedModel& model, SourceTree& sources);

void RequireRoomOnBoard(const Platform& platform, const PreparedModel& model);

}  // namespace midge::host
