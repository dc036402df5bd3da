#include "cli/commands.h"

#include <filesystem>

#include "analysis/prepared_model.h"
#include "cli/reports.h"
#include "compiler/emit.h"
#include "run/device_bench.h"
#include "run/device_run.h"
#include "run/emit_self_test.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::optional<CompileOptions> CompileOptionsOf(const Arguments& arguments, bool accept_custom) {
  if (arguments.mode != "compile") return std::nullopt;
  const std::map<std::string, Goal> goals = {{"balanced", Goal::kBalanced},
                                             {"speed", Goal::kSpeed},
                                             {"ram", Goal::kRam},
                                             {"flash", Goal::kFlash}};
  return CompileOptions{
      goals.at(arguments.optimize),
      arguments.ram_limit != 0 ? std::optional(arguments.ram_limit) : std::nullopt,
      arguments.keep_tensors, accept_custom};
}

// Every command sets the model up on the host first, so a refusal never waits for a cross-build.
PreparedModel Prepare(const Arguments& arguments, const Platform& platform,
                      bool accept_custom = false) {
  return {arguments.model,
          ReadFile(arguments.model),
          {IsaUnder(platform, Split(arguments.compiler_flags, " \t\n")),
           static_cast<uint8_t>(arguments.arena_fill), arguments.max_loop_turns,
           CompileOptionsOf(arguments, accept_custom)}};
}

DeviceOptions DeviceOptionsOf(const Arguments& arguments) {
  return {Split(arguments.compiler_flags, " \t\n"), arguments.timeout_seconds};
}

Subject SubjectOf(const Arguments& arguments, const PreparedModel& model) {
  return {arguments.model, arguments.target, arguments.mode, model.model_bytes(), model.facts()};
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

bool FirstLineHas(const std::string& path, std::string_view mark) {
  const std::string text = ReadFile(path);
  return text.substr(0, text.find('\n')).find(mark) != std::string::npos;
}

void RequireGeneratedOrAbsent(const std::string& path) {
  if (!std::filesystem::exists(path) || FirstLineHas(path, kGeneratedMark)) return;
  Fail("{} exists, and midge did not write it. Choose another folder or --name, or pass --force.",
       path);
}

std::vector<FileToWrite> SelfTestWrites(const Files& files, const std::string& folder) {
  std::vector<FileToWrite> writes;
  for (const auto& [name, text] : files) {
    const std::string path = (std::filesystem::path(folder) / name).string();
    if (std::filesystem::exists(path) && !FirstLineHas(path, kSelfTestMark)) {
      Fail("{} exists, and is no part of an earlier self-test. Choose another folder.", path);
    }
    writes.push_back({path, text});
  }
  return writes;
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

  if (!platform.emulated()) model.UseSimdKernels();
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

  Files self_test;
  if (!arguments.self_test_folder.empty()) self_test = EmitSelfTest(platform, model, inputs);
  std::vector<FileToWrite> writes = SelfTestWrites(self_test, arguments.self_test_folder);

  if (!platform.emulated()) model.UseSimdKernels();
  const Benchmark benchmark =
      platform.emulated() ? BenchOnDevice(platform, DeviceOptionsOf(arguments), model, inputs)
                          : BenchOnHost(model, inputs);
  if (!arguments.firmware_path.empty())
    writes.push_back({arguments.firmware_path, benchmark.firmware});
  WriteFiles(writes);
  Print(arguments,
        BenchReport{SubjectOf(arguments, model), benchmark,
                    CostPerOperator(model.facts(), benchmark, platform.isa != Isa::kPortable)});
}

std::string FaultOfNameOption(const std::string& name) { return FaultOfName(name); }

void CompileToFolder(const Arguments& arguments) {
  const PreparedModel model = Prepare(arguments, FindPlatform(arguments.target), true);
  const CompiledSource source = {
      arguments.name.empty() ? NameForFile(arguments.model) : arguments.name, arguments.target,
      *model.image(), model.facts()};
  Files files = EmitFolder(source, SourceTree::Embedded());
  if (arguments.tflm_api) files.merge(EmitTflmApi(source, model.file()));
  std::vector<FileToWrite> writes;
  for (const auto& [name, text] : files) {
    const std::string path = (std::filesystem::path(arguments.output_folder) / name).string();
    RequireNotAnInput(path, arguments);
    if (!arguments.force) RequireGeneratedOrAbsent(path);
    writes.push_back({path, text});
  }
  WriteFiles(writes);

  CompileReport report = {SubjectOf(arguments, model), arguments.output_folder, source.name, {}};
  for (const auto& [kernel, function] : UserFunctionsOf(source))
    report.user_functions.push_back(function.symbol);
  Print(arguments, report);
}

void Plan(const Arguments& arguments) {
  const PreparedModel model = Prepare(arguments, FindPlatform(arguments.target), true);
  Print(arguments, PlanReport{SubjectOf(arguments, model)});
}

void Check(const Arguments& arguments) {
  const PreparedModel model = Prepare(arguments, FindPlatform(arguments.target));
  Print(arguments, CheckReport{SubjectOf(arguments, model)});
}

}  // namespace midge::host
