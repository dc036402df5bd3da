// All that a report shows, measured for one model in both modes.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "analysis/model_graph.h"
#include "report/flash_parts.h"
#include "run/device_program.h"

namespace midge::host {

// A browser is slow to show more.
inline constexpr size_t kMostReportedNodes = 10000;

struct ModeFigures {
  const ModelFacts& facts() const { return model->facts(); }
  const char* label() const { return model->image() ? "Compiled" : "Interpreter"; }
  const char* css_class() const { return model->image() ? "compiled" : "interpreted"; }
  uint64_t flash_bytes() const;

  const PreparedModel* model = nullptr;
  Benchmark benchmark;
  std::vector<OperatorCost> operators;  // As ModelFacts::nodes.
  FlashParts flash = {};
};

struct Figures {
  const ModelFacts& facts() const { return modes[0].facts(); }
  // What Cost::Amount counts on this target.
  const char* cost_unit() const;

  const Platform& platform;
  bool input_given;
  std::map<int32_t, ModelGraph> graphs;
  std::array<ModeFigures, 2> modes;  // The interpreter, then the compiled model.
};

// `inputs` holds one step, or is empty for a made-up one.
Figures MeasureBothModes(const Platform& platform, const DeviceOptions& options,
                         PreparedModel& interpreted, PreparedModel& compiled,
                         std::string_view inputs);

}  // namespace midge::host
