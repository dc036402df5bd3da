#include "check/fit.h"

#include <algorithm>
#include <functional>

#include "analysis/model_graph.h"
#include "analysis/peak.h"
#include "analysis/stored_nodes.h"
#include "run/device_bench.h"
#include "stack/headroom.h"
#include "support/failure.h"
#include "support/process.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr size_t kMostListed = 6;

// Another way to set the same model up.
struct Alternative {
  std::string name;
  SetUpOptions options;
};

Alternative CompiledFor(const PreparedModel& model, const std::string& goal) {
  SetUpOptions options = model.options();
  const bool accept_custom = options.compile && options.compile->accept_custom;
  options.compile = {GoalNamed(goal), std::nullopt, false, accept_custom};
  return {"--mode compile --optimize " + goal, options};
}

std::vector<Alternative> RamAlternatives(const PreparedModel& model) {
  std::vector<Alternative> alternatives = {CompiledFor(model, "balanced"),
                                           CompiledFor(model, "ram")};
  const size_t inputs = model.facts().inputs.size();
  if (!model.image() && inputs <= MIDGE_MAX_BOUND_TENSORS) {
    alternatives.push_back({"inputs in buffers of your own (bound_inputs)", model.options()});
    alternatives.back().options.bound_inputs = (1U << inputs) - 1;
  }
  return alternatives;
}

// Tries each alternative, and lists those that take less than `used`.
void AddAlternatives(Finding& finding, const PreparedModel& model,
                     const std::vector<Alternative>& alternatives, uint64_t used, uint64_t limit,
                     const std::function<uint64_t(const PreparedModel&)>& measure) {
  JsonList listed;
  bool any_fits = false;
  for (const Alternative& alternative : alternatives) {
    uint64_t bytes = 0;
    try {
      bytes = measure(PreparedModel(model.name(), model.file(), alternative.options));
    } catch (const Failure&) {
      continue;  // It does not take this model, so it is no help.
    }
    if (bytes >= used) continue;
    const bool fits = bytes <= limit;
    any_fits |= fits;
    finding.details.push_back(fmt::format("With {}: {} bytes, {}.", alternative.name,
                                          Grouped(bytes), fits ? "which fits" : "still too many"));
    listed.emplace_back(JsonObject{{"option", alternative.name}, {"bytes", bytes}, {"fits", fits}});
  }
  if (!any_fits) finding.details.emplace_back("No option is enough. Make those layers smaller.");
  finding.figures.push_back({"alternatives", listed});
}

void AddSized(Finding& finding, size_t bytes, std::string_view what) {
  constexpr size_t kLongest = 80;
  finding.details.push_back(fmt::format("{:>11}  {}", Grouped(bytes), Shortened(what, kLongest)));
}

void AddPeak(Finding& finding, const ModelFacts& facts) {
  const Peak peak = FindPeak(facts);
  finding.details.push_back(fmt::format(
      "The peak of {} bytes{} is made by these, which may overlap:", Grouped(peak.bytes),
      peak.node ? fmt::format(", at {},", NodeMention(*peak.node)) : ""));
  for (size_t i = 0; i < std::min(peak.buffers.size(), kMostListed); ++i) {
    AddSized(finding, peak.buffers[i]->bytes, peak.buffers[i]->use);
  }
  if (peak.buffers.size() > kMostListed) {
    finding.details.push_back(
        fmt::format("{:>11}  and {} more", "", peak.buffers.size() - kMostListed));
  }
  const ArenaParts& parts = facts.arena_parts;
  if (parts.state > 0) finding.details.push_back("State adds " + Grouped(parts.state) + " bytes.");
  if (const size_t plan = parts.tables + parts.steps + parts.other; plan > 0) {
    finding.details.push_back("The interpreter's plan and set-up add " + Grouped(plan) + " bytes.");
  }
}

// Whether any tensor that is, or is not, a constant holds floats.
bool HasFloats(const PreparedModel& model, bool constant) {
  for (const auto& [subgraph, graph] : ReadModelGraphs(model)) {
    for (const auto& [index, tensor] : graph.tensors) {
      if (tensor.type == "float32" && (tensor.stored_bytes != 0) == constant) return true;
    }
  }
  return false;
}

void AddLargestConstants(Finding& finding, const PreparedModel& model) {
  std::vector<std::pair<int32_t, ModelGraph::Tensor>> constants;
  for (const auto& [subgraph, graph] : ReadModelGraphs(model)) {
    for (const auto& entry : graph.tensors) {
      if (entry.second.stored_bytes != 0) constants.emplace_back(entry);
    }
  }
  std::stable_sort(constants.begin(), constants.end(), [](const auto& a, const auto& b) {
    return a.second.stored_bytes > b.second.stored_bytes;
  });
  constants.resize(std::min(constants.size(), kMostListed));
  if (!constants.empty()) finding.details.emplace_back("The file's largest constants are:");
  for (const auto& [index, tensor] : constants) {
    AddSized(finding, tensor.stored_bytes, fmt::format("tensor {}: {}", index, tensor.name));
  }
}

// `what` follows the figure, as in "8,432 bytes of arena".
Finding Against(std::string_view topic, uint64_t used, uint64_t limit, std::string_view what) {
  const bool fits = used <= limit;
  return {topic,
          fits ? Verdict::kPassed : Verdict::kFailed,
          fits ? fmt::format("{} bytes{} fit in {}, with {} to spare", Grouped(used), what,
                             Grouped(limit), Grouped(limit - used))
               : fmt::format("{} bytes{} do not fit in {}: {} too many", Grouped(used), what,
                             Grouped(limit), Grouped(used - limit)),
          {},
          {{"bytes", used}, {"limit", limit}}};
}

}  // namespace

Finding Fit::CheckArena(uint64_t limit) const {
  const uint64_t used = model_.facts().arena_bytes;
  if (limit == 0) {
    return {"arena", Verdict::kSkipped, Grouped(used) + " bytes; --ram sets a limit"};
  }
  Finding finding = Against("arena", used, limit, "");
  if (used > limit) {
    AddPeak(finding, model_.facts());
    AddAlternatives(finding, model_, RamAlternatives(model_), used, limit,
                    [](const PreparedModel& other) { return other.facts().arena_bytes; });
    if (HasFloats(model_, false)) {
      finding.details.emplace_back("Quantised to int8, its float tensors would take a quarter.");
    }
  } else if (limit - used < limit / 10) {
    finding.verdict = Verdict::kWarning;
    finding.details.emplace_back("That is under 10% of headroom, for a change to the model.");
  }
  return finding;
}

Finding Fit::CheckFlash(uint64_t limit) {
  const uint64_t stored = model_.model_bytes();
  if (limit == 0) {
    return {"flash", Verdict::kSkipped,
            Grouped(stored) + " bytes and the code; --flash sets a limit"};
  }
  std::string obstacle = "it depends on the core. Give a --target.";
  try {
    if (platform_.emulated()) Measured();
  } catch (const MissingProgram& failure) {
    obstacle = failure.what();
  } catch (const Failure& failure) {
    // A firmware that does not build or run must not pass for one that fits.
    if (stored <= limit) throw;
    obstacle = failure.what();
  }
  const std::optional<uint64_t> code = benchmark_ ? benchmark_->code_bytes : std::nullopt;
  const uint64_t used = stored + code.value_or(0);
  Finding finding =
      Against("flash", used, limit,
              code ? fmt::format(" (model {}, code {})", Grouped(stored), Grouped(*code))
                   : " (the model alone)");
  finding.figures.push_back({"code_bytes", code});
  if (!code) {
    finding.verdict = std::max(finding.verdict, Verdict::kWarning);
    for (std::string& line : Split("The code is not counted: " + obstacle, "\n")) {
      finding.details.push_back(std::move(line));
    }
  }
  if (used > limit) AdviseOnFlash(finding, limit, used);
  return finding;
}

void Fit::AdviseOnFlash(Finding& finding, uint64_t limit, uint64_t used) const {
  AddLargestConstants(finding, model_);
  AddAlternatives(finding, model_, {CompiledFor(model_, "flash")}, used, limit,
                  [&](const PreparedModel& other) {
                    if (!benchmark_) return uint64_t{other.model_bytes()};
                    return other.model_bytes() +
                           BenchOnDevice(platform_, options_, other, "").code_bytes.value_or(0);
                  });
  if (HasFloats(model_, true)) {
    finding.details.emplace_back("Quantised to int8, its float weights would take a quarter.");
  }
}

Finding Fit::CheckStack(uint64_t limit) {
  if (limit == 0)
    return {"stack", Verdict::kSkipped, "not measured; --stack gives the task's size"};
  const uint64_t used = Measured().stack_bytes.value_or(0);
  Finding finding = {
      "stack",
      Verdict::kPassed,
      fmt::format("{} bytes are {}% of {}", Grouped(used), 100 * used / limit, Grouped(limit)),
      {},
      {{"bytes", used}, {"limit", limit}}};
  if (IsTight(used, limit)) {
    finding.verdict = Verdict::kFailed;
    finding.details.push_back(fmt::format(
        "That is past 80%. Give the task {} bytes, and more for its own calls and for interrupts; "
        "`midge stack` bounds a whole firmware.",
        Grouped(RecommendedStack(used))));
  }
  return finding;
}

const Benchmark& Fit::Measured() {
  if (!benchmark_) benchmark_ = BenchOnDevice(platform_, options_, model_, "");
  return *benchmark_;
}

}  // namespace midge::host
