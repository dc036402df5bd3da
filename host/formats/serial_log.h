#pragma once

#include <string>
#include <string_view>

namespace midge::host {

// A terminal's capture without its zeros, which makes UTF-16 plain ASCII, and without its colour
// codes. Timestamps, line ends and line noise stay: a reader finds its lines by their tag.
std::string PlainLog(std::string_view capture);

}  // namespace midge::host
