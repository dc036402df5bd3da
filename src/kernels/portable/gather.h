// Looks slices up by index.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

// The table is [batches, rows, sizes..., slice], the indices are [batches, lookups, depth], and the
// output is [batches, rows, lookups, slice]. As a step's params, it ends after the last size in
// use.
struct GatherParams {
  uint32_t batches;
  uint32_t rows;
  uint32_t lookups;
  uint32_t slice_bytes;
  uint16_t index_bytes;
  uint16_t depth;
  int32_t sizes[6];
};

// Operands: table, indices, output.
Outcome Gather(Call& call);

struct GatherScaledParams {
  uint32_t lookups;
  uint32_t width;
  int32_t size;
  uint16_t index_bytes;
  uint16_t scale_step;  // 1 if each row has a scale, else 0.
};

// Rows of int8 to float32. Operands: table, indices, output, scales.
Outcome GatherScaled(Call& call);

}  // namespace midge::portable
