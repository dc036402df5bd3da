#include "compiler/options.h"

#include <utility>

#include "support/failure.h"

namespace midge::host {
namespace {

constexpr std::pair<const char*, Goal> kGoals[] = {{"balanced", Goal::kBalanced},
                                                   {"speed", Goal::kSpeed},
                                                   {"ram", Goal::kRam},
                                                   {"flash", Goal::kFlash}};

}  // namespace

std::vector<std::string> GoalNames() {
  std::vector<std::string> names;
  for (const auto& [name, goal] : kGoals) names.emplace_back(name);
  return names;
}

Goal GoalNamed(const std::string& name) {
  for (const auto& [known, goal] : kGoals) {
    if (name == known) return goal;
  }
  Fail("the compiler cannot optimise for \"{}\". Choose balanced, speed, ram or flash.", name);
}

}  // namespace midge::host
