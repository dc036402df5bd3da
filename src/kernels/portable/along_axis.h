// Kernels that walk along one axis: the place of an extreme, and running sums.
// Operands: input, output.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::portable {

// The input is [outer, length, inner], and each line along `length` is taken on its own.
struct Lines {
  uint32_t count;  // outer * inner.
  uint32_t length;
  uint32_t inner;

  [[nodiscard]] uint32_t StartOf(uint32_t line) const {
    return line / inner * inner * length + line % inner;
  }
};

// The first of equal values wins.
struct ArgExtremeParams {
  Lines lines;
  uint16_t largest;
  uint16_t index_bytes;  // 4 or 8.
};

Outcome ArgExtremeInt8(Call& call);
Outcome ArgExtremeUint8(Call& call);
Outcome ArgExtremeInt16(Call& call);
Outcome ArgExtremeInt32(Call& call);
Outcome ArgExtremeFloat32(Call& call);

struct CumSumParams {
  Lines lines;
  uint16_t exclusive;
  uint16_t reverse;
};

// Inputs are summed with this many bits of fraction.
inline constexpr int32_t kCumSumFractionBits = 19;

struct CumSumInt8Params {
  CumSumParams sum;
  Scale scale;
  int32_t input_zero_point;
  int32_t output_zero_point;
};

Outcome CumSumInt8(Call& call);
Outcome CumSumInt32(Call& call);
Outcome CumSumFloat32(Call& call);

}  // namespace midge::portable
