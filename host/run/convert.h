#pragma once

#include <string>
#include <string_view>

#include "analysis/model_facts.h"
#include "formats/array.h"

namespace midge::host {

// The array's elements in the input's type. Floats of any width suit a float input, and a quantised
// one, for which they are real values; int64, NumPy's default, suits an int32 input if it fits.
// Errors name the array as `file` and the input as `label`.
std::string ConvertElements(Array array, const PortFacts& input, std::string_view file,
                            std::string_view label);

}  // namespace midge::host
