#include "run/device_bench.h"

#include <algorithm>
#include <future>
#include <sstream>

#include "support/failure.h"
#include "target/cross_build.h"
#include "target/emulator.h"
#include "target/meter.h"

namespace midge::host {
namespace {

// The model, the input and the arena, for target/firmware/metered.cc.
std::string DataAssembly(const PreparedModel& model, const DeviceOptions& options) {
  return fmt::format(R"(
  .global bench_model, bench_model_end, bench_sample, bench_sample_end
  .global bench_arena, bench_arena_end, bench_arena_fill, bench_max_loop_turns, bench_slice_cycles
  .section .model, "a"
  .balign 16
bench_model: .incbin "midge-bench-model"
bench_model_end:
  .section .sample, "a"
  .balign 4
bench_arena_fill: .word {}
bench_max_loop_turns: .word {}
bench_slice_cycles: .word {}
bench_sample: .incbin "midge-bench-sample"
bench_sample_end:
  .section .noinit, "aw", %nobits
  .balign 16
bench_arena: .space {}
bench_arena_end:
)",
                     model.options().arena_fill, model.options().max_loop_turns,
                     options.slice_cycles, model.facts().arena_bytes);
}

std::vector<uint64_t> Reported(const MeteredRun& run, std::string_view wanted_key) {
  std::vector<uint64_t> numbers;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string key;
    uint64_t number = 0;
    if (words >> key >> number && key == wanted_key) numbers.push_back(number);
  }
  return numbers;
}

void RequireGoodStatus(const PreparedModel& model, const MeteredRun& run) {
  const std::vector<uint64_t> bytes = Reported(run, "status");
  midge_status status = {};
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof status),
              reinterpret_cast<uint8_t*>(&status));
  model.Require(status);
}

Cost CostOf(const Platform& platform, const Region& region) {
  Cost cost;
  cost.instructions = region.instructions;
  if (platform.has_cycle_model) cost.cycles = region.cycles;
  return cost;
}

StackCurve StackCurveOf(const PreparedModel& model, const MeteredRun& run) {
  RequireGoodStatus(model, run);
  StackCurve curve = {Reported(run, "set_up").at(0),
                      std::vector<uint64_t>(model.facts().steps.size())};
  const std::vector<uint64_t> steps = Reported(run, "step"), depths = Reported(run, "depth");
  for (size_t i = 0; i < steps.size(); ++i) {
    curve.steps.at(steps[i]) = std::max(curve.steps.at(steps[i]), depths.at(i));
  }
  if (steps.empty()) return curve;

  // An observed invoke has a frame of another size under every step, which a plain one shows.
  const uint64_t observed = *std::max_element(depths.begin(), depths.end());
  const uint64_t plain = Reported(run, "invoke").at(0);
  for (uint64_t& depth : curve.steps) {
    if (depth != 0) depth = std::max(depth + plain, observed) - observed;
  }
  return curve;
}

}  // namespace

Benchmark BenchOnDevice(const Platform& platform, const DeviceOptions& options,
                        const PreparedModel& model, std::string_view inputs,
                        bool with_stack_curve) {
  RequireRoomOnBoard(platform, model);
  CrossBuild build(platform, options.compiler_flags);
  build.folder().Write("midge-bench-model", model.image() ? "" : model.file());
  build.folder().Write("midge-bench-sample", inputs);
  const auto link = [&](Program program, std::string_view main) {
    program.push_back(fmt::format("host/target/firmware/{}", main));
    return build.Link(program, DataAssembly(model, options));
  };
  const auto start = [&](const std::string& elf) {
    return std::async(std::launch::async | std::launch::deferred, [&, elf] {
      return RunUnderMeter(platform, elf, build.cache(), options.timeout_seconds);
    });
  };

  // The observer lives in a second firmware, so that it adds nothing to the totals.
  const Program program = ProgramFor(platform, model, build.sources());
  const std::string elf = link(program, "bench_main.cc");
  std::future<MeteredRun> whole_run = start(elf);
  std::future<MeteredRun> observed_run = start(link(program, "profile_main.cc"));
  const std::string empty_elf = link({"host/target/firmware/empty_program.cc"}, "bench_main.cc");

  const MeteredRun whole = whole_run.get();
  RequireGoodStatus(model, whole);
  const MeteredRun observed = observed_run.get();
  RequireGoodStatus(model, observed);
  const std::vector<uint64_t> stack = Reported(whole, "stack_bytes");
  const std::vector<uint64_t> steps = Reported(observed, "step");
  if (whole.regions.size() != 2 || stack.size() != 1 || steps.size() != observed.regions.size()) {
    Fail(
        "the meter did not see the firmware's calls of meter_begin() and meter_end(). Leave out "
        "any --cflags that strip or rename symbols.");
  }

  Benchmark benchmark;
  benchmark.init = CostOf(platform, whole.regions[0]);
  benchmark.invoke = CostOf(platform, whole.regions[1]);
  benchmark.stack_bytes = stack[0];
  benchmark.code_bytes = build.CodeBytes(elf) - build.CodeBytes(empty_elf);
  for (size_t i = 0; i < steps.size(); ++i) {
    benchmark.step_runs.push_back({steps[i], CostOf(platform, observed.regions[i])});
  }
  if (options.slice_cycles != 0) {
    const MeteredRun sliced = start(link(program, "slice_main.cc")).get();
    RequireGoodStatus(model, sliced);
    for (const Region& slice : sliced.regions) benchmark.slices.push_back(CostOf(platform, slice));
  }
  benchmark.firmware = ReadFile(elf);
  benchmark.empty_firmware = ReadFile(empty_elf);
  if (with_stack_curve) {
    const Command command = EmulatorCommand(platform, link(program, "stack_curve_main.cc"),
                                            build.folder().path(), options.timeout_seconds);
    const Completion completion = Execute(command);
    RequireCleanExit(platform, command, completion);
    benchmark.stack_curve = StackCurveOf(model, {{}, completion.output});
  }
  return benchmark;
}

}  // namespace midge::host
