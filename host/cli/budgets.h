// The half of `midge check` that holds and updates a budget file.
#pragma once

#include <string>
#include <vector>

#include "check/budget_file.h"
#include "cli/model_options.h"

namespace midge::host {

// A budget as it stood, and what its model takes now.
struct BudgetResult {
  bool IsOver(size_t figure) const;
  bool IsOver() const;

  Budget budget;
  BudgetFigures found;
};

class BudgetOptions {
 public:
  // `model` may have no path, which means every budget of the file.
  void AddTo(Subcommand& command, const ModelOptions& model);

  bool given() const { return !path_.empty(); }
  bool updates() const { return update_; }

  // Measures the budgets that the options select, and stores the figures if asked to.
  std::vector<BudgetResult> Run() const;

  std::string Text(const std::vector<BudgetResult>& results) const;
  JsonObject ToJson(const std::vector<BudgetResult>& results) const;

 private:
  std::vector<Budget> Load() const;
  std::string PathOf(const Budget& budget) const;
  // False if the command line names another model than the budget does.
  bool IsOwn(const Budget& budget) const;
  std::vector<Budget> Selected(const std::vector<Budget>& all) const;
  Budget NewBudget() const;
  BudgetFigures Measure(const Budget& budget) const;
  void Store(const std::vector<BudgetResult>& results) const;

  const Subcommand* command_ = nullptr;
  const ModelOptions* model_ = nullptr;
  std::string path_;
  bool update_ = false;
  double tolerance_percent_ = 0;
};

}  // namespace midge::host
