#include "cli/commands.h"

#include "analysis/prepared_model.h"
#include "cli/reports.h"
#include "run/device_bench.h"
#include "run/device_run.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// Every command sets the model up on the host first, so a refusal never waits for a cross-build.
PreparedModel Prepare(const Arguments& arguments, const Platform& platform) {
  return {arguments.model,
          ReadFile(arguments.model),
          {platform.isa, static_cast<uint8_t>(arguments.arena_fill), arguments.max_loop_turns}};
}

DeviceOptions DeviceOptionsOf(const Arguments& arguments) {
  return {Split(arguments.compiler_flags, " \t\n"), arguments.timeout_seconds};
}

Subject SubjectOf(const Arguments& arguments, const PreparedModel& model) {
  return {arguments.model, arguments.target, arguments.mode, model.file().size(), model.facts()};
}

template <typename Report>
void Print(const Arguments& arguments, const Report& report) {
  fmt::print("{}", arguments.json ? ToJson(report) : ToText(report));
}

void RequireNotAnInput(const std::string& path, const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.inputs;
  inputs.push_back(arguments.model);
  for (const std::string& input : inputs) {
    if (SameFile(path, input)) {
      Fail("writing {} would replace {}, which this command reads. Choose another place.", path,
           input);
    }
  }
}

}  // namespace

Arguments::Arguments()
    : max_loop_turns(SetUpOptions().max_loop_turns),
      timeout_seconds(DeviceOptions().timeout_seconds) {}

std::vector<std::string> TargetNames() {
  std::vector<std::string> names;
  for (const Platform& platform : Platforms()) names.emplace_back(platform.name);
  return names;
}

void Run(const Arguments& arguments) {
  const Platform& platform = FindPlatform(arguments.target);
  PreparedModel model = Prepare(arguments, platform);
  const Feed feed = ReadFeed(model.facts(), arguments.inputs);
  const std::vector<std::string> paths = OutputPaths(model.facts(), arguments.output_folder);
  for (const std::string& path : paths) RequireNotAnInput(path, arguments);

  const std::string outputs = platform.emulated()
                                  ? RunOnDevice(platform, DeviceOptionsOf(arguments), model, feed)
                                  : RunOnHost(model, feed);
  WriteOutputs(model.facts(), feed, outputs, arguments.output_folder);
  Print(arguments, RunReport{SubjectOf(arguments, model), feed, paths});
}

void Bench(const Arguments& arguments) {
  const Platform& platform = FindPlatform(arguments.target);
  PreparedModel model = Prepare(arguments, platform);
  std::string inputs;
  if (!arguments.inputs.empty()) {
    inputs = ReadFeed(model.facts(), arguments.inputs).bytes;
    inputs.resize(TotalBytes(model.facts().inputs));
  }
  RequireNotAnInput(arguments.firmware_path, arguments);

  const Benchmark benchmark =
      platform.emulated() ? BenchOnDevice(platform, DeviceOptionsOf(arguments), model, inputs)
                          : BenchOnHost(model, inputs);
  if (!arguments.firmware_path.empty()) WriteFile(arguments.firmware_path, benchmark.firmware);
  Print(arguments,
        BenchReport{SubjectOf(arguments, model), benchmark,
                    CostPerOperator(model.facts(), benchmark, platform.isa != Isa::kPortable)});
}

void Plan(const Arguments& arguments) {
  const PreparedModel model = Prepare(arguments, FindPlatform(arguments.target));
  Print(arguments, PlanReport{SubjectOf(arguments, model)});
}

void Check(const Arguments& arguments) {
  const PreparedModel model = Prepare(arguments, FindPlatform(arguments.target));
  Print(arguments, CheckReport{SubjectOf(arguments, model)});
}

}  // namespace midge::host
