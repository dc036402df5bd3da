#include <fmt/core.h>

#include <algorithm>

#include "analysis/model_file.h"
#include "cli/budgets.h"
#include "cli/checklist.h"
#include "cli/printing.h"
#include "support/text.h"

namespace midge::host {
namespace {

class CheckCommand : public Subcommand {
 public:
  CheckCommand()
      : Subcommand("check", "Say whether a model will run and fit, and what slows it",
                   "midge check model.tflite --target cortex-m4 --ram 64K --flash 256K --stack 2K\n"
                   "midge check model.tflite --target cortex-m4 --budget budget.json --update\n"
                   "midge check --budget budget.json") {
    options_.AddTo(*this).required = false;
    limits_.AddTo(*this);
    Add("--stack", &limits_.stack, "The task's stack, of which the model may take 80%").Bytes();
    budgets_.AddTo(*this, options_);
    options_.AddDeviceOptions(*this);
    AddRule([this] {
      const bool has_limit = limits_.ram != 0 || limits_.flash != 0 || limits_.stack != 0;
      if (!Given("MODEL") && (has_limit || !budgets_.given()))
        throw UsageError("MODEL is required");
      if (limits_.stack != 0 && !options_.platform().emulated()) {
        throw UsageError("--stack needs an emulated --target, such as cortex-m4");
      }
    });
  }

  Outcome Run() override {
    if (Given("MODEL")) CheckModel();
    if (budgets_.given()) CheckBudgets();
    if (options_.json) {
      PrintJson(json_ + JsonObject{{"passed", failed_.empty()}});
    } else {
      PrintText(Join(sections_, "\n"));
    }
    return Conclude(failed_);
  }

 private:
  void CheckModel() {
    const ModelFile file = ReadModelFile(options_.path);
    const PreparedModel model(options_.path, file.bytes, options_.ToSetUpOptions());
    const std::vector<Finding> findings =
        RunChecklist(model, options_, limits_, file.unaligned_array);
    failed_ = FailedTopics(findings);

    const ModelFacts& facts = model.facts();
    std::vector<std::string> resolver;
    resolver.reserve(facts.forms.size());
    for (const ListedForm& form : facts.forms) resolver.emplace_back(form.name);
    json_ = options_.JsonHeader(model) + JsonObject{{"inputs", PortsJson(facts.inputs)},
                                                    {"outputs", PortsJson(facts.outputs)},
                                                    {"resolver", resolver},
                                                    {"checks", ChecklistJson(findings)}};
    sections_ = {fmt::format("{} runs on {} in an arena of {} bytes{}.\n", Printable(options_.path),
                             options_.target, Grouped(facts.arena_bytes),
                             failed_.empty() ? "" : ", but does not fit"),
                 PortTable(facts), ChecklistText(findings)};
    if (resolver.empty()) return;
    sections_.push_back(
        fmt::format("constexpr const midge::Operator* kOperators[] = {{\n    midge::op::{},\n}};\n",
                    Join(resolver, ",\n    midge::op::")));
  }

  void CheckBudgets() {
    const std::vector<BudgetResult> results = budgets_.Run();
    json_ = json_ + budgets_.ToJson(results);
    sections_.push_back(budgets_.Text(results));
    const auto is_over = [](const BudgetResult& result) { return result.IsOver(); };
    if (!budgets_.updates() && std::any_of(results.begin(), results.end(), is_over)) {
      failed_.emplace_back("budget");
    }
  }

  ModelOptions options_;
  BoardLimits limits_;
  BudgetOptions budgets_;

  JsonObject json_;
  std::vector<std::string> sections_;
  std::vector<std::string> failed_;
};

const Registration kCheck(Make<CheckCommand>);

}  // namespace
}  // namespace midge::host
