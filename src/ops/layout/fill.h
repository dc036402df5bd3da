// Fills an output with one value.
#pragma once

#include "ops/node.h"

namespace midge {

// A word of the elements that TFLM pads with: the zero point for 8-bit types, and otherwise 0.
uint32_t ZeroPattern(const Tensor& tensor);

// Repeats the one element of `value` through a word. False if it is not constant, or does not fit.
bool PatternOf(const Node& node, const Tensor& value, uint32_t& pattern);

bool EmitFill(Node& node, const Tensor& output, uint32_t pattern);
bool EmitFillFrom(Node& node, const Tensor& output, const Tensor& value);

}  // namespace midge
