// Arithmetic sequences. Operands: output.
#pragma once

#include "kernels/call.h"

namespace midge::portable {

struct IntegerRangeParams {
  uint32_t count;
  int32_t start;
  int32_t step;
  uint32_t element_bytes;  // 4 or 8.
};

Outcome IntegerRange(Call& call);

struct FloatRangeParams {
  uint32_t count;
  float start;
  float step;
};

Outcome FloatRange(Call& call);

}  // namespace midge::portable
