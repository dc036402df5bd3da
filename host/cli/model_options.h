// The options that several commands share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/prepared_model.h"
#include "cli/printing.h"
#include "cli/subcommand.h"
#include "run/device_program.h"
#include "support/json.h"
#include "target/targets.h"

namespace midge::host {

void AddJsonFlag(Subcommand& command, bool& json);
void AddForceFlag(Subcommand& command, bool& force);

// Which model to set up, and how. A copy with other values prepares another model.
struct ModelOptions {
  ModelOptions();

  // MODEL, --json, and AddTargetAndMode's. Returns MODEL, which is required.
  Option& AddTo(Subcommand& command);
  // --target, --mode, --optimize, --ram-limit, --keep-tensors and --checked.
  void AddTargetAndMode(Subcommand& command);
  void AddTarget(Subcommand& command);
  // --max-loop-turns.
  void AddLoopLimit(Subcommand& command);
  // --cflags and --timeout.
  void AddDeviceOptions(Subcommand& command);
  // --arena-fill, and the two above.
  void AddInvokeOptions(Subcommand& command);

  const Platform& platform() const { return FindPlatform(target); }
  bool compiled() const { return mode == "compile"; }
  SetUpOptions ToSetUpOptions() const;
  DeviceOptions ToDeviceOptions() const;

  // Every command sets the model up on the host first, so a refusal never waits for a cross-build.
  PreparedModel Prepare() const;

  // The keys that the JSON of every command with a model starts with.
  JsonObject JsonHeader(const PreparedModel& model) const;
  JsonObject JsonHeader(size_t model_bytes, std::optional<size_t> arena_bytes) const;

  std::string path;
  std::string target = "host";
  std::string mode = "interpret";
  bool json = false;
  std::string optimize = "balanced";
  uint64_t ram_limit = 0;  // Zero for none.
  bool keep_tensors = false;
  bool checked = false;
  bool accept_custom = false;  // No option: a command that never runs the model may set it.
  uint32_t arena_fill = 0;
  uint32_t max_loop_turns;
  std::string compiler_flags;
  int timeout_seconds;
};

}  // namespace midge::host
