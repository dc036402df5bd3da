// One line of `midge check`'s list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/json.h"

namespace midge::host {

enum class Verdict { kSkipped, kPassed, kWarning, kFailed };

struct Finding {
  std::string_view topic;
  Verdict verdict = Verdict::kPassed;
  std::string summary = {};
  std::vector<std::string> details = {};
  JsonObject figures = {};  // What the sentences say, for scripts.
};

}  // namespace midge::host
