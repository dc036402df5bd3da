// Comparisons of two inputs that broadcast, and the choice between two by a condition.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/integers.h"

namespace midge::portable {

// How the first input stands to the second.
enum Order : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

struct CompareParams {
  uint8_t true_for;  // A set of Order.
  Integer type;
  uint16_t unused;
};

// Params: Broadcasting<CompareParams>. Operands: first, second, output.
Outcome CompareFloat32(Call& call);
Outcome CompareIntegers(Call& call);

struct QuantizedCompareParams {
  CompareParams compare;
  int16_t zero_points[2];
  Scale scales[2];
};

// Params: Broadcasting<QuantizedCompareParams>. Operands: first, second, output.
Outcome CompareQuantized(Call& call);

// Params: a Walk of period 1, with the condition as its third input. Operands: the values where
// true, those where false, the condition, output.
Outcome Select(Call& call);

}  // namespace midge::portable
