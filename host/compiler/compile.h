#pragma once

#include <string_view>

#include "compiler/image.h"
#include "compiler/options.h"

namespace midge::host {

// The file must have passed a set-up. Throws a Failure if no plan fits the limit.
Image Compile(std::string_view file, Target target, uint32_t max_loop_turns,
              const CompileOptions& options);

}  // namespace midge::host
