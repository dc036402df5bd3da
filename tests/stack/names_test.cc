#include "stack/names.h"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace midge::host::stack
