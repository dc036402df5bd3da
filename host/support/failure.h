#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace midge::host {

// Ends a command with exit status 1. The text names the cause and, where there is one, the remedy.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void Fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Failure(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace midge::host
