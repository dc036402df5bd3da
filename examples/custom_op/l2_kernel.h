// The arithmetic that both forms of the operator share.
#pragma once

#include <math.h>
#include <stddef.h>

// Scales each row to a length of 1, with one division for a row instead of one for each element.
inline void NormalizeRows(const float* input, float* output, size_t count, size_t depth) {
  for (const float* end = input + count; input != end; input += depth, output += depth) {
    float squares = 0;
    for (size_t i = 0; i < depth; ++i) squares += input[i] * input[i];
    const float length = sqrtf(squares);
    const float factor = 1 / (length > 1e-6F ? length : 1e-6F);
    for (size_t i = 0; i < depth; ++i) output[i] = input[i] * factor;
  }
}
