#include "run/on_host.h"

#include <algorithm>
#include <chrono>

#include "midge/checked.h"
#include "target/firmware/sample_input.h"

namespace midge::host {
namespace {

using Clock = std::chrono::steady_clock;

Cost TimeSince(Clock::time_point start) {
  const std::chrono::nanoseconds time = Clock::now() - start;
  return {{}, {}, static_cast<uint64_t>(time.count())};
}

// Consumes one step of `bytes`.
void SetInputs(midge_interpreter* interpreter, std::string_view& bytes) {
  for (size_t k = 0; k < midge_input_count(interpreter); ++k) {
    const midge_tensor input = midge_input(interpreter, k);
    if (input.bytes == 0) continue;
    bytes.remove_prefix(bytes.copy(static_cast<char*>(input.data), input.bytes));
  }
}

void PrepareFirstInvoke(PreparedModel& model, std::string_view inputs) {
  midge_interpreter* interpreter = model.interpreter();
  model.Require(midge_reset(interpreter));
  if (!inputs.empty()) return SetInputs(interpreter, inputs);
  for (size_t k = 0; k < midge_input_count(interpreter); ++k) {
    FillWithSample(midge_input(interpreter, k));
  }
}

struct StepTimer {
  static bool Before(void* context, const midge_step* /*step*/) {
    static_cast<StepTimer*>(context)->start = Clock::now();
    return true;
  }
  static void After(void* context, const midge_step* step) {
    auto* timer = static_cast<StepTimer*>(context);
    timer->runs.push_back({static_cast<size_t>(step->index), TimeSince(timer->start)});
  }

  Clock::time_point start;
  std::vector<StepRun> runs;
};

}  // namespace

std::string RunOnHost(PreparedModel& model, const Feed& feed) {
  midge_interpreter* interpreter = model.interpreter();
  std::string_view inputs = feed.bytes;
  std::string outputs;
  for (size_t step = 0; step < feed.steps; ++step) {
    SetInputs(interpreter, inputs);
    model.Require(midge_invoke(interpreter));
    for (size_t k = 0; k < midge_output_count(interpreter); ++k) {
      const midge_tensor output = midge_output(interpreter, k);
      outputs.append(static_cast<const char*>(output.data), output.bytes);
    }
  }
  // It starts from a reset, where the last inputs may be out of range, so only damage counts.
  if (model.options().checked && feed.steps != 0) {
    const midge_status status = midge_find_unwritten(interpreter);
    if (status.code == MIDGE_MEMORY_DAMAGED) model.Require(status);
  }
  return outputs;
}

Feed MadeUpFeed(PreparedModel& model) {
  Feed feed;
  for (size_t k = 0; k < model.facts().inputs.size(); ++k) {
    midge_tensor input = midge_input(model.interpreter(), k);
    std::string bytes(input.bytes, '\0');
    input.data = bytes.data();
    FillWithSample(input);
    feed.bytes += bytes;
  }
  return feed;
}

Benchmark BenchOnHost(PreparedModel& model, std::string_view inputs) {
  constexpr int kMaxInvokes = 100;
  constexpr std::chrono::milliseconds kTimeAllowed(200);
  Benchmark benchmark;
  const Clock::time_point deadline = Clock::now() + kTimeAllowed;
  for (int i = 0; i == 0 || (i < kMaxInvokes && Clock::now() < deadline); ++i) {
    PrepareFirstInvoke(model, inputs);
    const Clock::time_point start = Clock::now();
    const midge_status status = midge_invoke(model.interpreter());
    const Cost cost = TimeSince(start);
    model.Require(status);
    if (i == 0 || cost.Amount() < benchmark.invoke.Amount()) benchmark.invoke = cost;

    // Each step's best too, so that an interruption does not make a layer look heavy.
    StepTimer timer;
    const midge_observer observer = {StepTimer::Before, StepTimer::After, &timer};
    PrepareFirstInvoke(model, inputs);
    model.Require(midge_invoke_observed(model.interpreter(), &observer));
    for (size_t k = 0; k < std::min(timer.runs.size(), benchmark.step_runs.size()); ++k) {
      const Cost& best = benchmark.step_runs[k].cost;
      if (best.Amount() < timer.runs[k].cost.Amount()) timer.runs[k].cost = best;
    }
    benchmark.step_runs = std::move(timer.runs);
  }
  return benchmark;
}

}  // namespace midge::host
