#include "stack/names.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "stack/midge_calls.h"

namespace midge::host::stack {
namespace {

TEST(Name, IsTakenApart) {
  const struct {
    const char *printed, *bare, *parameters;
  } cases[] = {
      {"main.constprop.0", "main", ""},
      {"midge_0_1_0::(anonymous namespace)::Run(midge_0_1_0::Call&) [clone .isra.0]", "midge::Run",
       "(midge::Call&)"},
      {"unsigned int a::B<int (*)(int)>::Get<long>(char const*) const", "a::B::Get",
       "(char const*)"},
      {"operator new[](unsigned int)", "operator new[]", "(unsigned int)"},
      {"a::F(int) const::{lambda()#1}::operator()() const", "a::F::lambda::operator()", "()"},
      {"midge::kModelCalls::{lambda(void*, midge_run*)#2}::_FUN(midge::kModelCalls, midge_run)",
       "midge::kModelCalls::lambda::_FUN", "(void*, midge_run*)"},
  };
  for (const auto& expected : cases) {
    const Name name(expected.printed);
    EXPECT_EQ(name.bare, expected.bare);
    EXPECT_EQ(name.parameters, expected.parameters);
  }
}

bool RuleLeads(const char* caller, const std::string& callee) {
  const auto names = [](const std::vector<const char*>& patterns, const Name& name) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const char* pattern) { return name.Matches(pattern); });
  };
  return std::any_of(PointerRules().begin(), PointerRules().end(), [&](const PointerRule& rule) {
    return names(rule.callers, Name(caller)) && names(rule.callees, Name(callee));
  });
}

TEST(PointerRules, LeadFromTheServiceToEachCallOfAModel) {
  const auto call = [](const std::string& parameters) {
    return "midge_0_1_0::kModelCalls::{lambda(" + parameters + ")#1}::_FUN(garbled)";
  };
  EXPECT_TRUE(RuleLeads("midge::service::DoWork()", call("void*, midge_run*, unsigned long")));
  EXPECT_TRUE(RuleLeads("midge::service::Abandon()", call("void*, midge_run*")));
  EXPECT_TRUE(RuleLeads("midge::service::WriteInputs()", call("void*")));
  EXPECT_TRUE(RuleLeads("midge::service::ReadOutputs()", call("void const*, unsigned int")));
  EXPECT_TRUE(RuleLeads("midge::service::LayoutOf()", call("void const*")));
  EXPECT_FALSE(RuleLeads("midge_service_submit", call("void*, midge_run*, unsigned long")));
  EXPECT_FALSE(RuleLeads("midge::service::CheckSetUp()", call("void*, midge_run*")));
}

}  // namespace
}  // namespace midge::host::stack
