#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/model_facts.h"
#include "formats/array.h"

namespace midge::host {

struct Range {
  double low, high;
};

bool IsIntegral(Dtype dtype);
bool IsQuantized(const PortFacts& port);

// Of an integral type, as far as a double holds it exactly.
Range RangeOf(Dtype dtype);

// A complex number gives two values. For a quantised port, they are dequantised.
std::vector<double> RealValues(std::string_view bytes, Dtype dtype);
std::vector<double> RealValues(std::string_view bytes, const PortFacts& port);

bool AllFinite(const std::vector<double>& values);

// As a flat array of float64.
Array ArrayOf(const std::vector<double>& values);

// The array's elements in the input's type. Floats of any width suit a float input, and a quantised
// one, for which they are real values; int64, NumPy's default, suits an int32 input if it fits.
// Errors name the array as `file` and the input as `label`.
std::string ConvertElements(Array array, const PortFacts& input, std::string_view file,
                            std::string_view label);

}  // namespace midge::host
