#include "check/budget_file.h"

#include <algorithm>

#include "compiler/options.h"
#include "formats/text_file.h"
#include "support/failure.h"
#include "support/json.h"
#include "support/text.h"
#include "target/targets.h"

namespace midge::host {
namespace {

constexpr char kVersionKey[] = "midge_budget_version";
constexpr uint64_t kVersion = 1;
constexpr size_t kMostFileBytes = size_t{1} << 20;

// Reads one object's keys, and refuses any other: a misspelt key would switch a check off.
class Fields {
 public:
  Fields(const Json& object, std::string place) : object_(object), place_(std::move(place)) {
    if (object.kind() != Json::Kind::kObject) Fail("{} should be an object, in braces.", place_);
  }

  // Null if it is absent or null.
  const Json* Take(std::string_view key, std::initializer_list<Json::Kind> kinds,
                   std::string_view expected) {
    known_.emplace_back(key);
    const Json* value = object_.Find(key);
    if (value == nullptr || value->kind() == Json::Kind::kNull) return nullptr;
    if (std::count(kinds.begin(), kinds.end(), value->kind()) == 0) Refuse(key, expected);
    return value;
  }

  std::optional<uint64_t> Count(std::string_view key) {
    const Json* value = Take(key, {Json::Kind::kUnsigned}, "a whole number, 0 or more");
    return value ? std::optional(value->integer()) : std::nullopt;
  }

  // Leaves `text` as it is if the key is absent.
  void Text(std::string_view key, std::string& text, const std::vector<std::string>& choices = {}) {
    const std::string expected = choices.empty() ? "a string" : "one of " + Join(choices, ", ");
    if (const Json* value = Take(key, {Json::Kind::kText}, expected)) text = value->text();
    if (text.find('\0') != std::string::npos ||
        (!choices.empty() && std::count(choices.begin(), choices.end(), text) == 0)) {
      Refuse(key, expected);
    }
  }

  [[noreturn]] void Refuse(std::string_view key, std::string_view expected) const {
    Fail("{}: \"{}\" should be {}.", place_, key, expected);
  }

  void RequireNoOthers() const {
    for (const JsonMember& member : object_.members()) {
      if (std::count(known_.begin(), known_.end(), member.key) != 0) continue;
      Fail("{} has the unknown key \"{}\". The keys are {}.", place_, Printable(member.key),
           Join(known_, ", "));
    }
  }

 private:
  const Json& object_;
  std::string place_;
  std::vector<std::string> known_;
};

Budget DecodeBudget(const Json& entry, const std::string& place) {
  Fields fields(entry, place);
  Budget budget;
  fields.Text("model", budget.model);
  fields.Text("target", budget.target, PlatformNames());
  fields.Text("mode", budget.mode, {"interpret", "compile"});
  fields.Text("optimize", budget.optimize, GoalNames());
  budget.ram_limit = fields.Count("ram_limit").value_or(0);
  fields.Text("cflags", budget.cflags);
  constexpr std::string_view kTolerance = "tolerance_percent", kPercent = "a number from 0 to 100";
  if (const Json* value =
          fields.Take(kTolerance, {Json::Kind::kUnsigned, Json::Kind::kReal}, kPercent)) {
    budget.tolerance_percent = value->number();
    if (value->number() < 0 || value->number() > 100) fields.Refuse(kTolerance, kPercent);
  }
  for (size_t k = 0; k < kFigureKeys.size(); ++k) budget.limits[k] = fields.Count(kFigureKeys[k]);
  fields.RequireNoOthers();
  if (budget.model.empty()) fields.Refuse("model", "the path of a model");
  return budget;
}

JsonObject EncodeBudget(const Budget& budget) {
  JsonObject entry = {{"model", budget.model}, {"target", budget.target}, {"mode", budget.mode}};
  if (budget.mode == "compile") entry.push_back({"optimize", budget.optimize});
  if (budget.ram_limit != 0) entry.push_back({"ram_limit", budget.ram_limit});
  if (!budget.cflags.empty()) entry.push_back({"cflags", budget.cflags});
  entry.push_back({"tolerance_percent", budget.tolerance_percent});
  for (size_t k = 0; k < kFigureKeys.size(); ++k) {
    if (budget.limits[k]) entry.push_back({std::string(kFigureKeys[k]), budget.limits[k]});
  }
  return entry;
}

}  // namespace

std::vector<Budget> DecodeBudgets(std::string file, const std::string& name) {
  if (file.size() > kMostFileBytes) {
    Fail("{} is larger than a budget file's limit of {} bytes.", name, Grouped(kMostFileBytes));
  }
  const Json document = Json::Parse(DecodeText(std::move(file), name), name);
  if (document.Find(kVersionKey) == nullptr) {
    Fail("{} is no budget file: it lacks \"{}\". Name another file.", name, kVersionKey);
  }
  Fields fields(document, name);
  const uint64_t version = fields.Count(kVersionKey).value_or(0);
  if (version == 0) fields.Refuse(kVersionKey, "1 or more");
  if (version > kVersion) {
    Fail("{} is a budget file of version {}, and this midge reads up to {}. Use a later release.",
         name, version, kVersion);
  }
  const Json* entries = fields.Take("budgets", {Json::Kind::kList}, "a list");
  fields.RequireNoOthers();
  if (entries == nullptr) fields.Refuse("budgets", "a list");

  std::vector<Budget> budgets;
  for (const Json& entry : entries->items()) {
    budgets.push_back(DecodeBudget(entry, fmt::format("{}: budget {}", name, budgets.size() + 1)));
  }
  return budgets;
}

std::string EncodeBudgets(const std::vector<Budget>& budgets) {
  JsonList entries;
  for (const Budget& budget : budgets) entries.emplace_back(EncodeBudget(budget));
  return Json(JsonObject{{kVersionKey, kVersion}, {"budgets", entries}}).Dump();
}

}  // namespace midge::host
