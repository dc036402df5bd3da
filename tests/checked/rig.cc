// Runs models in checked mode, for the Python tests. A FOLDER holds model.tflite and input_K.npy.
//
//   checked_rig host KERNELS_OF FOLDER...       prints each folder, and what went wrong with it
//   checked_rig board TARGET MODE FOLDER...     the same on an emulated board
//   checked_rig show checked|plain FOLDER...    prints a dump and, if checked, a trace
#include <algorithm>
#include <cstdio>
#include <deque>
#include <set>

#include "compiler/emit_checks.h"
#include "compiler/stack_need.h"
#include "inputs/reader.h"
#include "midge/checked.h"
#include "run/device_run.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

using Words = std::vector<std::string>;

struct Case {
  Case(const std::string& folder, const SetUpOptions& options)
      : model("model", ReadFile(folder + "/model.tflite"), options) {
    Words paths(model.facts().inputs.size());
    for (size_t k = 0; k < paths.size(); ++k) paths[k] = fmt::format("{}/input_{}.npy", folder, k);
    feed = ReadFeed(model.facts(), paths);
  }

  PreparedModel model;
  Feed feed;
};

void Collect(void* lines, const char* line) { static_cast<Words*>(lines)->emplace_back(line); }

// What a line says of its tensor, without its number and its own checksum.
std::multiset<std::string> TensorsIn(const Words& trace) {
  std::multiset<std::string> tensors;
  for (const std::string& line : trace) {
    const size_t start = line.find("subgraph=");
    if (start != std::string::npos) tensors.insert(line.substr(start, line.rfind('#') - start));
  }
  return tensors;
}

// In short slices, with the ports that the options bind in buffers of their exact size.
std::string RunInSlices(Case& test) {
  constexpr uint32_t kAboutSlices = 16;
  PreparedModel& model = test.model;
  midge_interpreter* interpreter = model.interpreter();
  std::deque<AlignedBytes> buffers;
  const auto bind = [&](uint32_t mask, const std::vector<PortFacts>& ports, auto call) {
    for (size_t k = 0; mask >> k != 0; ++k) {
      model.Require(
          call(interpreter, k, buffers.emplace_back(ports[k].bytes).data(), ports[k].bytes));
    }
  };
  bind(model.options().bound_inputs, model.facts().inputs, midge_bind_input);
  bind(model.options().bound_outputs, model.facts().outputs, midge_bind_output);

  uint64_t macs = 0;
  for (const StepFacts& step : model.facts().steps) macs += step.macs;
  const auto budget = static_cast<uint32_t>(200 + macs / kAboutSlices);
  std::string_view inputs = test.feed.bytes;
  std::string outputs;
  for (size_t step = 0; step < test.feed.steps; ++step) {
    for (size_t k = 0; k < midge_input_count(interpreter); ++k) {
      const midge_tensor input = midge_input(interpreter, k);
      inputs.remove_prefix(inputs.copy(static_cast<char*>(input.data), input.bytes));
    }
    midge_run run = {};
    midge_status status;
    while ((status = midge_invoke_for(interpreter, &run, budget)).code == MIDGE_PAUSED) {
    }
    model.Require(status);
    for (size_t k = 0; k < midge_output_count(interpreter); ++k) {
      const midge_tensor output = midge_output(interpreter, k);
      outputs.append(static_cast<const char*>(output.data), output.bytes);
    }
  }
  return outputs;
}

void RunEveryWay(const std::string& folder, SetUpOptions options) {
  Case plain(folder, options);
  const std::string expected = RunOnHost(plain.model, plain.feed);
  const auto run = [&](const char* way, std::string (*function)(Case&)) {
    Case test(folder, options);
    Words trace;
    test.model.Require(midge_trace(test.model.interpreter(), Collect, &trace));
    if (function(test) != expected) Fail("{}: the outputs differ from a plain run's", way);
    return TensorsIn(trace);
  };

  options.checked = true;
  const auto interpreted =
      run("whole", [](Case& test) { return RunOnHost(test.model, test.feed); });

  const auto mask = [](size_t ports) { return (1U << std::min<size_t>(ports, 4)) - 1; };
  options.bound_inputs = mask(plain.model.facts().inputs.size());
  options.bound_outputs = mask(plain.model.facts().outputs.size());
  if (run("bound", RunInSlices) != interpreted) Fail("slices and bound buffers change the trace");

  // The compiler may sum floats in another order.
  options.bound_inputs = options.bound_outputs = 0;
  options.compile.emplace();
  Case compiled(folder, options);
  Words trace;
  compiled.model.Require(midge_trace(compiled.model.interpreter(), Collect, &trace));
  const std::string outputs = RunInSlices(compiled);
  const auto has_floats = [](const std::string& line) {
    return line.find(" type=0 ") != line.npos;
  };
  if (std::any_of(interpreted.begin(), interpreted.end(), has_floats)) return;
  const auto traced = TensorsIn(trace);
  if (outputs != expected) Fail("compiled: the outputs differ from a plain run's");
  if (!std::includes(interpreted.begin(), interpreted.end(), traced.begin(), traced.end())) {
    Fail("compiled: the trace differs from the interpreter's");
  }
}

void OnHost(const std::string& kernels_of, const Words& folders) {
  for (const std::string& folder : folders) {
    fmt::print("{}: ", folder);
    std::fflush(stdout);
    try {
      RunEveryWay(folder, {FindPlatform(kernels_of).isa, 0xFF});
      fmt::print("ok\n");
    } catch (const Failure& failure) {
      fmt::print("{}\n", failure.what());
    }
  }
}

void OnBoard(const Platform& platform, bool compiled, const Words& folders) {
  SetUpOptions options = {platform.isa, 0xFF};
  options.checked = true;
  if (compiled) options.compile.emplace();
  std::deque<Case> cases;
  std::vector<Job> jobs;
  for (const std::string& folder : folders) {
    const Case& next = cases.emplace_back(folder, options);
    const Image* image = next.model.image();
    const size_t stack = image ? StackNeed(*image) + CheckedStackBytes(*image) : 0;
    jobs.push_back({&next.model, &next.feed, static_cast<uint32_t>(stack), kArenaAlignment});
  }
  const std::vector<JobResult> results = RunBatchOnDevice(platform, {}, jobs);
  for (size_t i = 0; i < results.size(); ++i) {
    fmt::print("{}: {}\n", folders[i], results[i].error.empty() ? "ok" : results[i].error);
  }
}

void Show(bool checked, const Words& folders) {
  const auto print = [](void* /*context*/, const char* line) { fmt::print("{}\n", line); };
  SetUpOptions options;
  options.checked = checked;
  for (const std::string& folder : folders) {
    Case test(folder, options);
    test.model.Require(midge_dump(test.model.interpreter(), print, nullptr));
    if (!checked) continue;
    test.model.Require(midge_trace(test.model.interpreter(), print, nullptr));
    RunOnHost(test.model, test.feed);
  }
}

}  // namespace
}  // namespace midge::host

int main(int argc, char** argv) {
  using namespace midge::host;
  try {
    const Words words(argv + 1, argv + argc);
    const Words rest(words.begin() + 2, words.end());
    if (words[0] == "host") {
      OnHost(words[1], rest);
    } else if (words[0] == "board") {
      OnBoard(FindPlatform(words[1]), rest[0] == "compile", {rest.begin() + 1, rest.end()});
    } else {
      Show(words[1] == "checked", rest);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "checked_rig: %s\n", error.what());
    return 125;
  }
}
