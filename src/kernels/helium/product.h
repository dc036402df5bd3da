// What the convolution and dense kernels share: each multiplies rows of inputs by the model's own
// filter, and a convolution that is not pointwise gathers its rows first.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::helium {

// Operands: input, output, filter, bias, scales, window, scratch. The last two are present if the
// rows are gathered. The range counts rows, unless a kernel says otherwise.
namespace product_operand {
enum : uint32_t { kInput, kOutput, kFilter, kBias, kScales, kWindow, kScratch };
}

union Limit {
  int32_t integer;
  float real;
};

struct ProductParams {
  uint32_t depth;
  uint32_t units;
  uint32_t pixel_bytes;  // Of the input, if it is gathered.
  Limit min;
  Limit max;
  int16_t output_zero_point;
  int8_t input_zero_point;
  uint8_t tile;         // How many rows are gathered at a time; 0 if they lie in the input.
  uint8_t per_channel;  // 0 or 1.
  uint8_t one_row;      // If 1, the range counts blocks of four units.
  uint8_t unused[2];
};

// Computes `count` rows of output, from row `first` on.
using MultiplyRows = void (*)(const Call& call, const void* rows, uint32_t first, uint32_t count);

Outcome ForRowsInRange(const Call& call, uint32_t element_bytes, MultiplyRows multiply);

}  // namespace midge::helium
