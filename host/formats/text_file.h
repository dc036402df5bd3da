#pragma once

#include <string>
#include <string_view>

namespace midge::host {

// As UTF-8 with no byte order mark, and with "\n" between lines. Errors start with `name`.
std::string DecodeText(std::string file, std::string_view name);

// Without the spaces round it, no-break ones included.
std::string_view Trimmed(std::string_view text);

}  // namespace midge::host
