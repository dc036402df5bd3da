// From the numbers in a file to the bytes of a tensor: --scale, --mean, --std and quantisation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/request.h"

namespace midge::host {

enum class Unit {
  kReal,    // What the model's float original would take.
  kPixel,   // From 0 to 255.
  kSample,  // Of sound, from -1 to 1.
};

// `values` are whole tensors, in the input's order.
std::string ScaledBytes(std::vector<double> values, Unit unit, const Request& request);

// Quantises, with a note of it, and applies no option.
std::string TensorBytes(const std::vector<double>& reals, const Request& request);

// The finite numbers between the commas; nothing if there is anything else.
std::optional<std::vector<double>> ParseRealList(const std::string& text);

}  // namespace midge::host
