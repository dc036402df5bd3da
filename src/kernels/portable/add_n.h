// The sum of many inputs of one shape.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::portable {

struct AddNParams {
  uint32_t count;
  uint32_t input_count;
  // For int8: what each sum starts from, and how it becomes an output.
  int32_t offset;
  int32_t output_zero_point;
  Scale scale;
};

// Operands: output, partial sums to start from, partial sums to write in place of the output, and
// the inputs. Partial sums take 4 bytes each, and may be absent.
Outcome AddNFloat32(Call& call);
Outcome AddNInt32(Call& call);
Outcome AddNInt8(Call& call);

inline constexpr uint32_t kAddNFirstInput = 3;

}  // namespace midge::portable
