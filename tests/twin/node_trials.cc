#include "twin/node_trials.h"

#include <string.h>

namespace twin {
namespace {

using midge::Ref;

constexpr uint32_t kBenchBytes = 1 << 20;
constexpr uint32_t kMaxRegions = 128;
// A space that no plan uses, through which the kernels reach the bench.
constexpr uint32_t kBenchSpace = midge::kSpaceCount;

alignas(16) uint8_t bench[kBenchBytes];
uint8_t first_results[kBenchBytes];

struct Trial {
  const char* name;
  bool split;
  // The output starts `lead` bytes before the input, if they are given.
  const Region* output;
  const Region* input;
  uint32_t lead;
};

struct Invocation {
  midge_interpreter& interpreter;
  const Recording& recording;
  Random& random;
  List<const midge::Step*, Recording::kMaxSteps> plan;
};

// The steps of one node, and the buffers that they use.
class NodeTrials {
 public:
  NodeTrials(Invocation& invocation, uint32_t begin, uint32_t end)
      : invocation_(invocation), random_(invocation.random), begin_(begin), end_(end) {
    for (uint32_t step = begin; step < end; ++step) {
      for (uint32_t operand = 0; operand < invocation.plan[step]->operand_count; ++operand) {
        Region region;
        if (FindRegion(step, operand, region) && !Named(region.name)) regions_.Add(region);
      }
    }
  }

  void RunAll() {
    // After a fault in the data, which the real run reports, the outputs mean nothing.
    if (!Run({"apart", false, nullptr, nullptr, 0}, /*first=*/true)) return;
    Repeat({"moved", false, nullptr, nullptr, 0});
    Repeat({"split", true, nullptr, nullptr, 0});
    for (const Recording::Overlap& overlap : invocation_.recording.overlaps()) {
      const Region* output = Named(overlap.output);
      const Region* input = Named(overlap.input);
      if (!output || !input || output->role != Role::kOutput) continue;
      const uint32_t unit = PairAlignment(*output, *input);
      const uint32_t lead = RoundUp(overlap.lead, unit);
      Repeat({"at the tightest overlap", false, output, input, lead});
      Repeat({"split, at the tightest overlap", true, output, input, lead});
      Repeat({"at a looser overlap", true, output, input, lead + unit * (1 + random_.Below(8))});
    }
  }

 private:
  static uint32_t PairAlignment(const Region& a, const Region& b) {
    return a.alignment > b.alignment ? a.alignment : b.alignment;
  }

  bool FindRegion(uint32_t step, uint32_t operand, Region& region) const {
    return invocation_.recording.FindRegion(invocation_.recording.steps()[step], operand, region);
  }

  [[nodiscard]] const Region* Named(Ref name) const {
    for (const Region& region : regions_) {
      if (region.name == name) return &region;
    }
    return nullptr;
  }

  uint32_t& OffsetOnBench(const Region& region) { return offsets_[&region - regions_.begin()]; }

  [[nodiscard]] const uint8_t* Original(const Region& region) const {
    return invocation_.interpreter.spaces_[midge::SpaceOf(region.place)] +
           midge::OffsetOf(region.place);
  }

  template <typename... Parts>
  [[noreturn]] void FailIn(const Trial& trial, Parts... parts) const {
    const Recording::Step& step = invocation_.recording.steps()[end_ - 1];
    Fail("node ", static_cast<uint32_t>(step.node), " (", step.kernel, "), run ", trial.name,
         " (lead ", trial.lead, "): ", parts...);
  }

  void Repeat(const Trial& trial) {
    if (!Run(trial, /*first=*/false)) FailIn(trial, "it reported a fault, but did not before");
  }

  bool Run(const Trial& trial, bool first) {
    LayOut(trial);
    bool done = true;
    for (uint32_t step = begin_; step < end_ && done; ++step) done = RunStep(step, trial.split);
    for (uint32_t i = 0; i < guards_.size(); ++i) {
      if (!guards_[i].Release()) FailIn(trial, "it wrote between buffers ", i, " and ", i + 1);
    }
    if (done) Compare(trial, first);
    return done;
  }

  void LayOut(const Trial& trial) {
    guards_.Clear();
    uint32_t used = 0;
    for (const Region& region : regions_) {
      if (&region == trial.input) continue;
      const bool paired = &region == trial.output;
      const uint32_t unit = paired ? PairAlignment(region, *trial.input) : region.alignment;
      const uint32_t start = RoundUp(used + Guard::kBytes, 16) + unit * random_.Below(4);
      const uint32_t input_end = paired ? trial.lead + trial.input->bytes : 0;
      const uint32_t end = start + (region.bytes > input_end ? region.bytes : input_end);
      if (end > kBenchBytes - Guard::kBytes) FailIn(trial, "its buffers exceed ", kBenchBytes);
      guards_.Add(Guard(bench + used, start - used, random_.Next()));
      Place(region, start);
      if (paired) Place(*trial.input, start + trial.lead);
      used = end;
    }
    guards_.Add(Guard(bench + used, Guard::kBytes, random_.Next()));
  }

  void Place(const Region& region, uint32_t offset) {
    OffsetOnBench(region) = offset;
    if (region.role == Role::kInput || region.role == Role::kUpdated) {
      memcpy(bench + offset, Original(region), region.bytes);
    } else {
      random_.Fill(bench + offset, region.bytes);
    }
  }

  bool RunStep(uint32_t index, bool split) {
    const midge_interpreter& interpreter = invocation_.interpreter;
    const midge::Step& step = *invocation_.plan[index];
    List<Ref, kMaxRegions> operands;
    for (uint32_t i = 0; i < step.operand_count; ++i) {
      Ref& operand = operands.Add(step.operands()[i]);
      Region region;
      if (!FindRegion(index, i, region)) continue;
      const uint32_t within = midge::OffsetOf(operand) - midge::OffsetOf(region.place);
      operand = midge::MakeRef(kBenchSpace, OffsetOnBench(*Named(region.name)) + within);
    }
    uint8_t* spaces[kBenchSpace + 1];
    memcpy(spaces, interpreter.spaces_, sizeof interpreter.spaces_);
    spaces[kBenchSpace] = bench;

    const auto* kernels = reinterpret_cast<const midge::KernelSlot*>(
        spaces[midge::kPlanSpace] + midge::PlanOf(interpreter).kernels);
    uint32_t done = 0;
    do {
      const uint32_t rest = step.units - done;
      const uint32_t most = random_.Below(2) == 0 && rest > 4 ? 4 : rest;
      const uint32_t length = split && rest > 1 ? 1 + random_.Below(most) : rest;
      midge::Call call{};
      call.raw_params = step.params();
      call.operands = operands.begin();
      call.spaces = spaces;
      call.begin = done;
      call.end = done += length;
      if (kernels[step.kernel].kernel(call) != midge::Outcome::kDone) return false;
    } while (done < step.units);
    return true;
  }

  void Compare(const Trial& trial, bool first) {
    uint8_t* result = first_results;
    uint32_t number = 0;
    for (const Region& region : regions_) {
      ++number;
      const uint8_t* found = bench + OffsetOnBench(region);
      const bool is_input = region.role == Role::kInput;
      if (region.role == Role::kScratch || &region == trial.input) continue;
      if (!is_input && first) memcpy(result, found, region.bytes);
      const uint8_t* expected = is_input ? Original(region) : result;
      for (uint32_t i = 0; i < region.bytes; ++i) {
        if (found[i] == expected[i]) continue;
        FailIn(trial, "byte ", i, " of ", region.bytes, " in buffer ", number,
               is_input ? ", an input, was changed" : " differs from the first trial's");
      }
      if (!is_input) result += region.bytes;
    }
  }

  Invocation& invocation_;
  Random& random_;
  uint32_t begin_;
  uint32_t end_;
  List<Region, kMaxRegions> regions_;
  List<Guard, kMaxRegions + 1> guards_;
  uint32_t offsets_[kMaxRegions] = {};
};

bool SameNode(const Recording::Step& a, const Recording::Step& b) {
  return a.subgraph == b.subgraph && a.node == b.node;
}

bool BeforeStep(void* context, const midge_step* running) {
  auto& invocation = *static_cast<Invocation*>(context);
  const auto& steps = invocation.recording.steps();
  const auto begin = static_cast<uint32_t>(running->index);
  const Recording::Step& first = steps[begin];
  if (first.node < 0 || (begin > 0 && SameNode(steps[begin - 1], first))) return true;
  for (const Recording::Step& step : steps) {
    if (step.jumps && SameNode(step, first)) return true;  // Control flow has no meaning alone.
  }
  uint32_t end = begin + 1;
  while (end < steps.size() && SameNode(steps[end], first)) ++end;
  NodeTrials(invocation, begin, end).RunAll();
  return true;
}

}  // namespace

midge_status InvokeWithTrials(midge_interpreter& interpreter, const Recording& recording,
                              Random& random) {
  Invocation invocation{interpreter, recording, random, {}};
  for (uint32_t at = midge::PlanOf(interpreter).first_step; at != 0;) {
    at = invocation.plan.Add(&midge::StepAt(interpreter, at))->next;
  }
  if (invocation.plan.size() != recording.steps().size()) {
    Fail("the plan has ", invocation.plan.size(), " steps, but ", recording.steps().size(),
         " were recorded");
  }
  const midge_observer observer{BeforeStep, nullptr, &invocation};
  return midge_invoke_observed(&interpreter, &observer);
}

}  // namespace twin
