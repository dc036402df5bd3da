#include <fmt/core.h>

#include "analysis/checked_need.h"
#include "analysis/peak.h"
#include "check/fit.h"
#include "cli/checklist.h"
#include "cli/printing.h"
#include "cli/region_options.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string PlanText(const ModelFacts& facts, const std::string& target) {
  std::vector<TextRow> buffers = {{"offset", "bytes", "lives", "peak", "buffer"}};
  const Peak peak = FindPeak(facts);
  for (const BufferFacts& buffer : facts.buffers) {
    buffers.push_back({Grouped(buffer.offset), Grouped(buffer.bytes),
                       fmt::format("{}-{}", buffer.first_time, buffer.last_time),
                       peak.Holds(buffer) ? "*" : "", buffer.use});
  }

  const ArenaParts& parts = facts.arena_parts;
  const auto part = [&](const char* name, size_t bytes, const std::string& meaning) {
    return TextRow{name, Grouped(bytes), Percent(Ratio(bytes, facts.arena_bytes)), meaning};
  };
  return TextTable(">>>><", buffers) + "\n" +
         TextTable("<>><",
                   {part("activations", parts.activations, "the buffers above"),
                    part("state", parts.state, "kept from one invoke to the next"),
                    part("tables", parts.tables, "multipliers, look-up tables, folded constants"),
                    part("steps", parts.steps, "each kernel call's operands and parameters"),
                    part("other", parts.other, "headers, padding, and what only set-up needs"),
                    part("arena", facts.arena_bytes, "bytes on " + target)});
}

JsonObject PlanJson(const ModelFacts& facts) {
  JsonList buffers;
  const Peak peak = FindPeak(facts);
  for (const BufferFacts& buffer : facts.buffers) {
    buffers.emplace_back(JsonObject{{"offset", buffer.offset},
                                    {"bytes", buffer.bytes},
                                    {"first_time", buffer.first_time},
                                    {"last_time", buffer.last_time},
                                    {"use", buffer.use},
                                    {"at_peak", peak.Holds(buffer)}});
  }
  const ArenaParts& parts = facts.arena_parts;
  return {{"parts", JsonObject{{"activations", parts.activations},
                               {"state", parts.state},
                               {"tables", parts.tables},
                               {"steps", parts.steps},
                               {"other", parts.other}}},
          {"buffers", buffers}};
}

class PlanCommand : public Subcommand {
 public:
  PlanCommand()
      : Subcommand("plan", "Show where each byte of the arena goes",
                   "midge plan model.tflite --target cortex-m4 --ram 64K") {
    options_.accept_custom = true;
    options_.AddTo(*this);
    limits_.AddTo(*this);
    regions_.AddTo(*this);
    AddRule([this] {
      if (limits_.ram != 0 && regions_.given()) throw UsageError("--ram cannot go with --regions");
    });
  }

  Outcome Run() override {
    const PreparedModel model = options_.Prepare();
    Fit fit(model, options_.platform(), options_.ToDeviceOptions());
    std::vector<Finding> findings;
    if (limits_.ram != 0) findings.push_back(fit.CheckArena(limits_.ram));
    if (limits_.flash != 0) findings.push_back(fit.CheckFlash(limits_.flash));
    const std::optional<size_t> checked_bytes = CheckedArenaBytes(model);
    if (options_.json) {
      PrintJson(
          options_.JsonHeader(model) + PlanJson(model.facts()) +
          JsonObject{{"checks", ChecklistJson(findings)}, {"checked_arena_bytes", checked_bytes}} +
          (regions_.given() ? RegionsJson(regions_.NeedsOf(model)) : JsonObject{}));
    } else {
      PrintText(PlanText(model.facts(), options_.target));
      if (!options_.checked) PrintText("\n" + CheckedNeedText(model, checked_bytes));
      if (regions_.given()) PrintText("\n" + RegionsText(regions_.NeedsOf(model)));
      if (!findings.empty()) PrintText("\n" + ChecklistText(findings));
    }
    return Conclude(FailedTopics(findings));
  }

 private:
  ModelOptions options_;
  BoardLimits limits_;
  RegionOptions regions_;
};

const Registration kPlan(Make<PlanCommand>);

}  // namespace
}  // namespace midge::host
