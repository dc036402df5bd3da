// The host library's batch and cross-build functions, for support/emulator.py.
//
//   rig cases TARGET CFLAGS KERNELS_OF FILL GOAL FOLDER...  (GOAL is empty for the interpreter)
//       writes output_K.npy and result.txt in each
//   rig link TARGET CFLAGS ELF ROOT SOURCE...          sources and headers are relative to ROOT
//   rig link-alone ...                                 the same, without the whole library
//   rig meter TARGET ELF                               prints each region's modelled cycles
//   rig emulate TARGET ELF FOLDER TIMEOUT [QEMU_ARGUMENT...]
#include <cstdio>
#include <deque>
#include <filesystem>

#include "compiler/stack_need.h"
#include "inputs/reader.h"
#include "run/device_run.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/text.h"
#include "target/cross_build.h"
#include "target/emulator.h"
#include "target/meter.h"

namespace midge::host {
namespace {

using Words = std::vector<std::string>;

Words InputPaths(const std::string& folder) {
  for (Words paths;;) {
    std::string path = fmt::format("{}/input_{}.npy", folder, paths.size());
    if (!std::filesystem::exists(path)) return paths;
    paths.push_back(std::move(path));
  }
}

void WriteError(const std::string& folder, const std::string& error) {
  WriteFile(folder + "/result.txt", "error " + error);
}

struct Case {
  Case(std::string path, const SetUpOptions& options)
      : folder(std::move(path)),
        model("model", ReadFile(folder + "/model.tflite"), options),
        feed(ReadFeed(model.facts(), InputPaths(folder))) {
    feed.is_sequence = true;
  }

  void WriteSuccess(std::string_view outputs) const {
    WriteOutputs(model.facts(), feed, outputs, folder, {{}, true});
    std::string text = fmt::format("ok {}", model.facts().arena_bytes);
    for (const StepFacts& step : model.facts().steps) text += "\n" + step.kernel;
    WriteFile(folder + "/result.txt", text);
  }

  std::string folder;
  PreparedModel model;
  Feed feed;
};

void RunCases(const Platform& platform, const Words& words) {
  SetUpOptions options;
  options.isa = FindPlatform(words.at(1)).isa;
  options.arena_fill = static_cast<uint8_t>(std::stoi(words.at(2)));
  if (!words.at(3).empty()) options.compile.emplace().goal = GoalNamed(words[3]);

  std::deque<Case> waiting;
  std::vector<Job> jobs;
  for (const std::string& folder : Words(words.begin() + 4, words.end())) {
    // If a sanitizer stops this program, the last line names the case.
    fmt::print("{}\n", folder);
    std::fflush(stdout);
    try {
      if (platform.emulated()) {
        const Case& next = waiting.emplace_back(folder, options);
        const Image* image = words[0].empty() ? next.model.image() : nullptr;
        const size_t shortfall = std::min<size_t>(16, next.model.facts().arena_bytes);
        jobs.push_back({&next.model, &next.feed,
                        image ? static_cast<uint32_t>(StackNeed(*image)) : 0,
                        static_cast<uint32_t>(shortfall)});
      } else {
        Case next(folder, options);
        next.WriteSuccess(RunOnHost(next.model, next.feed));
      }
    } catch (const Failure& failure) {
      WriteError(folder, failure.what());
    }
  }
  if (jobs.empty()) return;

  const std::vector<JobResult> results = RunBatchOnDevice(platform, {Split(words[0], " ")}, jobs);
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].error.empty()) {
      waiting[i].WriteSuccess(results[i].outputs);
    } else {
      WriteError(waiting[i].folder, results[i].error);
    }
  }
}

void Link(const Platform& platform, const Words& words, bool with_library) {
  CrossBuild build(platform, Split(words.at(0), " "));
  const std::filesystem::path root = words.at(2);
  Words sources = with_library ? build.sources().List("src/", ".cc") : Words();
  for (const std::string& path : Words(words.begin() + 3, words.end())) {
    build.sources().Add(path, ReadFile(root / path));
    if (EndsWith(path, ".cc")) sources.push_back(path);
  }
  const std::string elf = build.Link(sources);
  WriteFile(words[1], ReadFile(elf));
  fmt::print("{}\n", build.CodeBytes(elf));
}

int Emulate(const Platform& platform, const Words& words) {
  Command command = EmulatorCommand(platform, words.at(0), words.at(1), std::stoi(words.at(2)));
  command.arguments.insert(command.arguments.end(), words.begin() + 3, words.end());
  const Completion completion = Execute(command);
  fmt::print("{}{}", completion.output, completion.timed_out ? "timed out\n" : "");
  return completion.status;
}

int Meter(const Platform& platform, const Words& words) {
  constexpr int kSeconds = 600;
  const MeteredRun run = RunUnderMeter(platform, words.at(0), BuildCache(), kSeconds);
  for (const Region& region : run.regions) fmt::print("{}\n", region.cycles);
  return 0;
}

int Dispatch(const Words& words) {
  const Platform& platform = FindPlatform(words.at(1));
  const Words rest(words.begin() + 2, words.end());
  if (words[0] == "emulate") return Emulate(platform, rest);
  if (words[0] == "meter") return Meter(platform, rest);
  if (words[0] == "cases") {
    RunCases(platform, rest);
  } else {
    Link(platform, rest, words[0] == "link");
  }
  return 0;
}

}  // namespace
}  // namespace midge::host

int main(int argc, char** argv) {
  try {
    return midge::host::Dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rig: %s\n", error.what());
    return 125;
  }
}
