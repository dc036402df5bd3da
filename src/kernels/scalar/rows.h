// The products of a filter's rows with one row of input.
#pragma once

#include <stdint.h>

#include "kernels/scalar/finish.h"

namespace midge::scalar {

struct RowsJob {
  const int8_t* input;
  const int8_t* filter;  // [units, depth]
  uint32_t depth;
  int32_t input_zero_point;
  const int32_t* bias;  // It may be null.
  const Factor* factors;
};

// Writes the outputs of `count` units from `first` on, while it still reads the input.
void MultiplyRows(const RowsJob& job, uint32_t first, uint32_t count, Finishing& how,
                  int8_t* output);

}  // namespace midge::scalar
