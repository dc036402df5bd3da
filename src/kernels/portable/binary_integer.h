// Arithmetic on plain integers that broadcast. It wraps on overflow.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/integers.h"

namespace midge::portable {

enum class IntegerOperation : uint8_t {
  kAdd,
  kSub,
  kMul,
  kSquaredDifference,
  kMaximum,
  kMinimum,
  kPow,
  // These fail on a divisor of 0.
  kDiv,
  kFloorDiv,
  kFloorMod,
};

struct IntegerBinaryParams {
  IntegerOperation operation;
  Integer type;
  // The fused activation's range; INT8_MIN and INT8_MAX stand for no bound.
  int8_t min;
  int8_t max;
};

// Params: Broadcasting<IntegerBinaryParams>. Operands: first, second, output.
Outcome ArithmeticInt32(Call& call);
Outcome ArithmeticAnyInteger(Call& call);
// kMaximum and kMinimum only. On bool they are "or" and "and".
Outcome ExtremeInt8(Call& call);
Outcome ExtremeUint8(Call& call);
Outcome ExtremeInt16(Call& call);

}  // namespace midge::portable
