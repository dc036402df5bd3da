// Functions' names, as demanglers and compilers print them.
#pragma once

#include <string>
#include <string_view>

namespace midge::host::stack {

struct Name {
  // A compiled model's versioned namespace becomes plain "midge", and anonymous ones are dropped.
  explicit Name(std::string_view printed);

  // A shell pattern for `bare`, or, if it has a parenthesis, for that and the parameters.
  bool Matches(const std::string& pattern) const;
  bool IsMidges() const;

  std::string full;
  std::string bare;        // With no result type, template arguments or parameters.
  std::string parameters;  // In parentheses. Empty for a C function.
};

}  // namespace midge::host::stack
