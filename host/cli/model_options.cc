#include "cli/model_options.h"

#include "analysis/model_file.h"
#include "support/text.h"

namespace midge::host {

void AddJsonFlag(Subcommand& command, bool& json) {
  command.Add("--json", &json, "Print the results as JSON");
}

void AddForceFlag(Subcommand& command, bool& force) {
  command.Add("--force", &force, "Replace files that midge did not write");
}

ModelOptions::ModelOptions()
    : max_loop_turns(SetUpOptions().max_loop_turns),
      timeout_seconds(DeviceOptions().timeout_seconds) {}

Option& ModelOptions::AddTo(Subcommand& command) {
  Option& model =
      command.Add("MODEL", &path, "A .tflite file, or a C array of one").Path("").Required();
  AddTargetAndMode(command);
  AddJsonFlag(command, json);
  return model;
}

void ModelOptions::AddTarget(Subcommand& command) {
  command.Add("--target", &target, "The core; all but the host are emulated")
      .OneOf(PlatformNames())
      .ShowDefault();
}

void ModelOptions::AddTargetAndMode(Subcommand& command) {
  AddTarget(command);
  command.Add("--mode", &mode, "How the model runs").OneOf({"interpret", "compile"}).ShowDefault();
  command.Add("--optimize", &optimize, "What the compiler favours")
      .OneOf(GoalNames())
      .ShowDefault();
  command.Add("--ram-limit", &ram_limit, "Compile the fastest plan that fits").Bytes();
  command.Add("--keep-tensors", &keep_tensors, "Compile with no pass and no overlap, for tracing");
  command.Add("--checked", &checked, "Guard every buffer, and name the node that damages memory");
  command.AddRule([this, &command] {
    for (const std::string name : {"--optimize", "--ram-limit", "--keep-tensors"}) {
      if (command.Given(name) && !compiled()) throw UsageError(name + " needs --mode compile");
    }
  });
}

void ModelOptions::AddLoopLimit(Subcommand& command) {
  command
      .Add("--max-loop-turns", &max_loop_turns,
           "The most turns that WHILE loops may take in one invoke")
      .Range(1, INT32_MAX)
      .ShowDefault();
}

void ModelOptions::AddDeviceOptions(Subcommand& command) {
  command.Add("--cflags", &compiler_flags,
              "More flags for the cross-compiler, such as --cflags=\"-O2 -fno-builtin\"");
  command.Add("--timeout", &timeout_seconds, "Seconds that the emulator may run")
      .Range(1, INT32_MAX)
      .ShowDefault();
  command.AddRule([this] {
    if (!platform().emulated() && !compiler_flags.empty()) {
      throw UsageError("--cflags needs an emulated --target, such as cortex-m4");
    }
  });
}

void ModelOptions::AddInvokeOptions(Subcommand& command) {
  command.Add("--arena-fill", &arena_fill, "The byte that the arena starts as").Range(0, UINT8_MAX);
  AddLoopLimit(command);
  AddDeviceOptions(command);
}

SetUpOptions ModelOptions::ToSetUpOptions() const {
  SetUpOptions options = {IsaUnder(platform(), ToDeviceOptions().compiler_flags),
                          static_cast<uint8_t>(arena_fill), max_loop_turns};
  options.checked = checked;
  if (compiled()) {
    options.compile = {GoalNamed(optimize), std::nullopt, keep_tensors, accept_custom};
    if (ram_limit != 0) options.compile->ram_limit = ram_limit;
  }
  return options;
}

DeviceOptions ModelOptions::ToDeviceOptions() const {
  return {Split(compiler_flags, " \t\n"), timeout_seconds};
}

PreparedModel ModelOptions::Prepare() const { return {path, ReadModel(path), ToSetUpOptions()}; }

JsonObject ModelOptions::JsonHeader(const PreparedModel& model) const {
  return JsonHeader(model.model_bytes(), model.facts().arena_bytes);
}

JsonObject ModelOptions::JsonHeader(size_t model_bytes, std::optional<size_t> arena_bytes) const {
  return {{"model", path},
          {"target", target},
          {"mode", mode},
          {"model_bytes", model_bytes},
          {"arena_bytes", arena_bytes}};
}

}  // namespace midge::host
