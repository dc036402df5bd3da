// Whether a model fits a board, and what would help if not. A limit of zero is none.
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/prepared_model.h"
#include "check/finding.h"
#include "run/benchmark.h"
#include "run/device_program.h"
#include "target/targets.h"

namespace midge::host {

class Fit {
 public:
  Fit(const PreparedModel& model, const Platform& platform, DeviceOptions options)
      : model_(model), platform_(platform), options_(std::move(options)) {}

  // Needs no other program.
  Finding CheckArena(uint64_t limit) const;
  // Counts the code too where a firmware can be built, and warns where not.
  Finding CheckFlash(uint64_t limit);
  // With a limit, the platform must be an emulated one.
  Finding CheckStack(uint64_t limit);

 private:
  const Benchmark& Measured();
  void AdviseOnFlash(Finding& finding, uint64_t limit, uint64_t used) const;

  const PreparedModel& model_;
  const Platform& platform_;
  DeviceOptions options_;
  std::optional<Benchmark> benchmark_;
};

}  // namespace midge::host
