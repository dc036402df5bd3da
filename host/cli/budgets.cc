#include "cli/budgets.h"

#include <algorithm>
#include <filesystem>

#include "cli/printing.h"
#include "run/device_bench.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, kFigureKeys.size()> kFigureNames = {
    "arena", "stack", "flash", "modelled cycles", "instructions"};

fs::path Normal(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }
fs::path FolderOf(const std::string& path) { return Normal(fs::absolute(path).parent_path()); }

bool HoldsAny(const BudgetFigures& figures, size_t first = 0) {
  return std::any_of(figures.begin() + first, figures.end(),
                     [](auto each) { return each.has_value(); });
}

auto KeyOf(const Budget& budget) {
  return std::tie(budget.model, budget.target, budget.mode, budget.optimize, budget.ram_limit,
                  budget.cflags);
}

std::string Title(const Budget& budget) {
  std::string title = fmt::format("{} on {}", budget.model, budget.target);
  if (budget.mode == "compile") title += fmt::format(", compiled ({})", budget.optimize);
  if (budget.ram_limit != 0) title += fmt::format(" within {} bytes", Grouped(budget.ram_limit));
  if (!budget.cflags.empty()) title += ", with " + budget.cflags;
  if (budget.tolerance_percent > 0) title += fmt::format(", {}% allowed", budget.tolerance_percent);
  return Printable(title);
}

TextRow RowOf(const BudgetResult& result, size_t figure, bool updated) {
  const uint64_t now = result.found[figure].value_or(0);
  const std::optional<uint64_t> limit = result.budget.limits[figure];
  if (!limit) return {kFigureNames[figure], "", Grouped(now), "", "", "new"};
  if (now == *limit) return {kFigureNames[figure], Grouped(*limit), Grouped(now), "", "", "same"};
  const std::string sign = now > *limit ? "+" : "-";
  const uint64_t change = std::max(now, *limit) - std::min(now, *limit);
  const char* verdict = now < *limit ? "under" : result.IsOver(figure) ? "OVER" : "allowed";
  return {kFigureNames[figure],
          Grouped(*limit),
          Grouped(now),
          sign + Grouped(change),
          *limit == 0 ? "" : sign + Percent(Ratio(change, *limit)),
          updated ? "updated" : verdict};
}

}  // namespace

bool BudgetResult::IsOver(size_t figure) const {
  const uint64_t now = found[figure].value_or(0), limit = budget.limits[figure].value_or(now);
  return now > limit && static_cast<double>(now - limit) * 100 >
                            static_cast<double>(limit) * budget.tolerance_percent;
}

bool BudgetResult::IsOver() const {
  for (size_t figure = 0; figure < found.size(); ++figure) {
    if (IsOver(figure)) return true;
  }
  return false;
}

void BudgetOptions::AddTo(Subcommand& command, const ModelOptions& model) {
  command_ = &command;
  model_ = &model;
  command.Add("--budget", &path_, "Fail if a figure has grown past this file's").Path("FILE");
  command.Add("--update", &update_, "Write the figures to the budget file instead");
  command.Add("--tolerance", &tolerance_percent_, "The growth that a budget allows")
      .ValueName("PERCENT");
  command.AddRule([this] {
    for (const std::string name : {"--update", "--tolerance"}) {
      if (command_->Given(name) && !given()) throw UsageError(name + " needs --budget FILE");
    }
    if (!(tolerance_percent_ >= 0 && tolerance_percent_ <= 100)) {
      throw UsageError("--tolerance takes a number from 0 to 100");
    }
    for (const std::string name : {"--keep-tensors", "--checked"}) {
      if (given() && command_->Given(name)) throw UsageError("a budget cannot hold " + name);
    }
  });
}

std::vector<BudgetResult> BudgetOptions::Run() const {
  const std::vector<Budget> all = Load();
  std::vector<Budget> budgets = Selected(all);
  if (budgets.empty() && update_ && !model_->path.empty()) budgets = {NewBudget()};
  if (budgets.empty()) {
    Fail("{} has no budget{}. Add one: midge check MODEL --target CORE --budget {} --update", path_,
         all.empty() ? "" : " for that model, target and mode", path_);
  }

  std::vector<BudgetResult> results;
  for (Budget& budget : budgets) {
    if (command_->Given("--tolerance")) budget.tolerance_percent = tolerance_percent_;
    if (!update_ && !HoldsAny(budget.limits)) {
      Fail("{}: the budget for {} has no figure. Pass --update to fill it in.", path_,
           Title(budget));
    }
    results.push_back({budget, Measure(budget)});
  }
  if (update_) Store(results);
  return results;
}

std::vector<Budget> BudgetOptions::Load() const {
  std::error_code error;
  if (update_ && (!fs::exists(path_, error) || fs::file_size(path_, error) == 0)) return {};
  return DecodeBudgets(ReadFile(path_), path_);
}

std::string BudgetOptions::PathOf(const Budget& budget) const {
  return (FolderOf(path_) / budget.model).lexically_normal();
}

bool BudgetOptions::IsOwn(const Budget& budget) const {
  return model_->path.empty() || Normal(PathOf(budget)) == Normal(model_->path);
}

std::vector<Budget> BudgetOptions::Selected(const std::vector<Budget>& all) const {
  const auto differs = [&](const char* option, const auto& stored, const auto& asked) {
    return command_->Given(option) && stored != asked;
  };
  // A file that budgets one model holds any candidate for its place against it.
  const auto is_first_model = [&](const Budget& budget) { return budget.model == all[0].model; };
  const bool any_model =
      model_->path.empty() || (!update_ && std::all_of(all.begin(), all.end(), is_first_model));
  std::vector<Budget> selected;
  for (const Budget& budget : all) {
    if (differs("--target", budget.target, model_->target) ||
        differs("--mode", budget.mode, model_->mode) ||
        differs("--optimize", budget.optimize, model_->optimize) ||
        differs("--ram-limit", budget.ram_limit, model_->ram_limit) ||
        differs("--cflags", budget.cflags, model_->compiler_flags)) {
      continue;
    }
    if (any_model || IsOwn(budget)) selected.push_back(budget);
  }
  return selected;
}

// A link is kept as it is named, since it may later lead to another model.
Budget BudgetOptions::NewBudget() const {
  const fs::path model = FolderOf(model_->path) / fs::path(model_->path).filename();
  return {model.lexically_relative(FolderOf(path_)),
          model_->target,
          model_->mode,
          model_->optimize,
          model_->ram_limit,
          model_->compiler_flags};
}

// Gives the figures that the budget holds, or all that the target has if it holds none.
BudgetFigures BudgetOptions::Measure(const Budget& budget) const {
  ModelOptions options = *model_;
  if (options.path.empty()) options.path = PathOf(budget);
  options.target = budget.target;
  options.mode = budget.mode;
  options.optimize = budget.optimize;
  options.ram_limit = budget.ram_limit;
  options.compiler_flags = budget.cflags;
  const PreparedModel model = options.Prepare();

  const bool wants_all = !HoldsAny(budget.limits);
  BudgetFigures found = {model.facts().arena_bytes};
  found[kFlashFigure] = model.model_bytes();
  if (options.platform().emulated() && (wants_all || HoldsAny(budget.limits, kStackFigure))) {
    const Benchmark measured =
        BenchOnDevice(options.platform(), options.ToDeviceOptions(), model, "");
    found[kStackFigure] = measured.stack_bytes;
    found[kFlashFigure] = model.model_bytes() + measured.code_bytes.value_or(0);
    found[kCyclesFigure] = measured.invoke.cycles;
    if (!wants_all || !measured.invoke.cycles)
      found[kInstructionsFigure] = measured.invoke.instructions;
  }
  for (size_t k = 0; k < found.size() && !wants_all; ++k) {
    if (!budget.limits[k]) found[k].reset();
    if (!budget.limits[k] || found[k]) continue;
    Fail("{}: the budget for {} has \"{}\", which that target does not measure. Remove it.", path_,
         Title(budget), kFigureKeys[k]);
  }
  return found;
}

// The file is read again under a lock, since a parallel build may update another of its budgets.
void BudgetOptions::Store(const std::vector<BudgetResult>& results) const {
  fs::create_directories(FolderOf(path_));
  const FileLock lock(FolderOf(path_));
  std::vector<Budget> all = Load();
  for (const BudgetResult& result : results) {
    Budget updated = result.budget;
    updated.limits = result.found;
    const auto same = [&](const Budget& budget) { return KeyOf(budget) == KeyOf(updated); };
    if (std::none_of(all.begin(), all.end(), same)) all.push_back(updated);
    std::replace_if(all.begin(), all.end(), same, updated);
  }
  // Load has shown that whatever stands there is a budget file.
  WriteFile(path_, EncodeBudgets(all));
}

std::string BudgetOptions::Text(const std::vector<BudgetResult>& results) const {
  std::string text;
  for (const BudgetResult& result : results) {
    std::vector<TextRow> rows = {{"", "budget", "now", "change"}};
    for (size_t k = 0; k < result.found.size(); ++k) {
      if (result.found[k]) rows.push_back(RowOf(result, k, update_));
    }
    if (!IsOwn(result.budget)) text += Printable(model_->path) + ", in the place of ";
    text += fmt::format("{}\n{}\n", Title(result.budget), TextTable("<>>>><", rows));
  }
  const auto over =
      std::count_if(results.begin(), results.end(), [](auto& each) { return each.IsOver(); });
  const std::string counted = Counted(results.size(), "budget"), path = Printable(path_);
  if (update_) return text + fmt::format("Wrote {} to {}.\n", counted, path);
  if (over == 0) return text + fmt::format("Within {} of {}.\n", counted, path);
  return text +
         fmt::format("Exceeded {} of {} in {}. If that is meant, run this again with --update.\n",
                     over, counted, path);
}

JsonObject BudgetOptions::ToJson(const std::vector<BudgetResult>& results) const {
  JsonList list;
  for (const BudgetResult& result : results) {
    const Budget& budget = result.budget;
    JsonObject figures;
    for (size_t k = 0; k < result.found.size(); ++k) {
      if (!result.found[k]) continue;
      figures.push_back({std::string(kFigureKeys[k]), JsonObject{{"budget", budget.limits[k]},
                                                                 {"now", result.found[k]},
                                                                 {"over", result.IsOver(k)}}});
    }
    list.emplace_back(JsonObject{{"model", budget.model},
                                 {"target", budget.target},
                                 {"mode", budget.mode},
                                 {"over", result.IsOver()},
                                 {"figures", figures}});
  }
  return {{"budget_file", path_}, {"updated", update_}, {"budgets", list}};
}

}  // namespace midge::host
