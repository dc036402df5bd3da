// Reductions over any set of axes. Operands: input, output. The range is of outputs.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::portable {

// Neighbouring axes that are all kept, or all reduced, as one.
struct Extent {
  uint32_t size;
  uint32_t stride;  // In elements.
};

// The innermost comes first, and unused ones have a size of 1. Six axes make at most three groups
// of each kind.
struct Extents {
  Extent groups[3];

  [[nodiscard]] uint32_t Count() const { return groups[0].size * groups[1].size * groups[2].size; }
  // Of element `index`, which is below Count().
  [[nodiscard]] uint32_t OffsetOf(uint32_t index) const;
};

enum class Reduction : uint32_t { kSum, kMean, kProduct, kMax, kMin };

struct ReduceParams {
  Extents kept;
  Extents reduced;
  Reduction reduction;
};

// An output is zero_point + scale * (offset + the sum of its inputs).
struct QuantizedSumParams {
  ReduceParams reduce;
  Scale scale;
  int32_t offset;
  int32_t zero_point;
  int16_t min;
  int16_t max;
};

int32_t FinishQuantizedSum(const QuantizedSumParams& params, int32_t sum);

Outcome QuantizedSumInt8(Call& call);
Outcome QuantizedSumUint8(Call& call);
Outcome QuantizedSumInt16(Call& call);

// These take ReduceParams. The narrow types have only kMax and kMin, and only floats have kMean.
// Integers wrap.
Outcome ReduceBool(Call& call);
Outcome ReduceInt8(Call& call);
Outcome ReduceUint8(Call& call);
Outcome ReduceInt16(Call& call);
Outcome ReduceInt32(Call& call);
Outcome ReduceInt64(Call& call);
Outcome ReduceFloat32(Call& call);

}  // namespace midge::portable
