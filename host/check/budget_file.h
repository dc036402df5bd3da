// The stored form of budgets. docs/budgets.md gives the format.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

enum Figure { kArenaFigure, kStackFigure, kFlashFigure, kCyclesFigure, kInstructionsFigure };
inline constexpr std::array<std::string_view, 5> kFigureKeys = {
    "arena_bytes", "stack_bytes", "flash_bytes", "invoke_cycles", "invoke_instructions"};
using BudgetFigures = std::array<std::optional<uint64_t>, kFigureKeys.size()>;

// The most that one model may take, on one target and in one mode.
struct Budget {
  std::string model;  // From the folder of the budget file.
  std::string target = "host";
  std::string mode = "interpret";
  std::string optimize = "balanced";
  uint64_t ram_limit = 0;
  std::string cflags = {};
  double tolerance_percent = 0;
  BudgetFigures limits = {};  // An empty one is not held.
};

// Reads every version that a release has written. Errors name `name`.
std::vector<Budget> DecodeBudgets(std::string file, const std::string& name);
std::string EncodeBudgets(const std::vector<Budget>& budgets);

}  // namespace midge::host
