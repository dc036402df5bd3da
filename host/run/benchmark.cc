#include "run/benchmark.h"

#include <algorithm>

#include "support/text.h"

namespace midge::host {
namespace {

constexpr double kHeavyShare = 0.05;
constexpr std::optional<uint64_t> Cost::*kMeasures[] = {&Cost::cycles, &Cost::instructions,
                                                        &Cost::nanoseconds};

}  // namespace

std::vector<OperatorCost> CostPerOperator(const ModelFacts& model, const Benchmark& benchmark,
                                          bool has_tuned_kernels) {
  std::vector<OperatorCost> rows(model.nodes.size());
  std::vector<uint64_t> portable_amounts(rows.size());
  std::vector<std::vector<std::string>> kernels(rows.size());
  for (const StepFacts& step : model.steps) {
    if (step.node == StepFacts::kNoNode) continue;
    std::vector<std::string>& names = kernels[step.node];
    if (!std::count(names.begin(), names.end(), step.kernel)) names.push_back(step.kernel);
  }

  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].node = &model.nodes[i];
    rows[i].kernel = Join(kernels[i], " + ");
    for (const auto measure : kMeasures) {
      if (benchmark.invoke.*measure) rows[i].cost.*measure = 0;
    }
  }

  uint64_t total = 0;
  for (const StepRun& run : benchmark.step_runs) {
    total += run.cost.Amount();
    const StepFacts& step = model.steps.at(run.step);
    if (step.node == StepFacts::kNoNode) continue;
    OperatorCost& row = rows[step.node];
    row.macs += step.macs;
    for (const auto measure : kMeasures) {
      if (row.cost.*measure) *(row.cost.*measure) += (run.cost.*measure).value_or(0);
    }
    // Steps without MACs move or map data, where the portable kernel is often the fastest.
    if (step.macs > 0 && StartsWith(step.kernel, "portable::")) {
      portable_amounts[step.node] += run.cost.Amount();
    }
  }

  const auto share = [&](uint64_t amount) {
    return total == 0 ? 0 : static_cast<double>(amount) / static_cast<double>(total);
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].share = share(rows[i].cost.Amount());
    rows[i].fallback = has_tuned_kernels && share(portable_amounts[i]) >= kHeavyShare;
  }
  return rows;
}

}  // namespace midge::host
