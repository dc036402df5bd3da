#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/failure.h"

namespace midge::host {

class MissingProgram : public Failure {
 public:
  using Failure::Failure;
};

// The absolute path of a program on PATH. The failure names the Debian packages that supply it.
std::string FindProgram(std::string_view name, std::string_view packages);
// The same for one that the user named, which may be a path already.
std::string FindUsersProgram(const std::string& name);

struct Command {
  std::vector<std::string> arguments;  // The first is the program's path. No shell reads them.
  std::string folder = {};             // Empty for the current one.
  int timeout_seconds = 0;             // Zero for none.
};

struct Completion {
  int status = 0;  // The exit status, or 128 plus the signal.
  bool timed_out = false;
  std::string output;  // Standard output and standard error.
};

Completion Execute(const Command& command);

// Returns the output, or fails with "cannot <purpose>" and the output.
std::string ExecuteOrFail(const Command& command, std::string_view purpose);

}  // namespace midge::host
