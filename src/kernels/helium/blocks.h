// A layer's biases and scales, laid out as the vectors that its kernel loads. A compiled plan holds
// them in a table; the interpreter, whose arena is dearer, lays them out in scratch on each invoke.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::helium {

// Scales below one half, in five bytes each: `count` multipliers, and then as many shifts.
struct CompactScales {
  [[nodiscard]] static constexpr uint32_t Words(uint32_t count) { return count + (count + 3) / 4; }
  MIDGE_INLINE Scale operator[](uint32_t unit) const { return {multipliers[unit], shifts()[unit]}; }
  [[nodiscard]] MIDGE_INLINE const int8_t* shifts() const {
    return reinterpret_cast<const int8_t*>(multipliers + count);
  }

  const int32_t* multipliers;
  uint32_t count;  // The layer's units, or kSharedScaleCopies if they share one scale.
};

inline constexpr uint32_t kSharedScaleCopies = 4;

// Four units of a convolution or dense layer. The last block ends at the last unit.
struct ProductBlock {
  int32_t biases[4];  // Of units 0, 2, 1 and 3, for inputs that still have their zero point.
  int32_t multipliers[4];
  int32_t powers[4];  // 2^(31 + shift).
};

constexpr uint32_t ProductBlockCount(uint32_t units) { return (units + 3) / 4; }

// A depthwise block has sixteen channels: a vector of weights for each of PaddedTaps, and then a
// ProductBlock, with its biases in order, for each of channels 4 * lane + {0, 2, 1, 3}. A layer of
// four or eight channels repeats them.
constexpr uint32_t PaddedTaps(uint32_t taps) { return taps <= 5 ? 5 : (taps + 2) / 4 * 4 + 1; }
constexpr uint32_t DepthwiseBlockBytes(uint32_t taps) {
  return 16 * PaddedTaps(taps) + 4 * uint32_t{sizeof(ProductBlock)};
}
constexpr uint32_t DepthwiseBlockCount(uint32_t channels) { return (channels + 15) / 16; }

struct BlockParams {
  uint32_t depth;  // The weights of one unit.
  uint32_t units;  // At least 4; for a depthwise layer, a multiple of 4.
  int16_t input_zero_point;
  uint8_t bias_words;   // Of one value, of which the lowest is read; 0 if there is no bias.
  uint8_t per_channel;  // 0 or 1.

  [[nodiscard]] uint32_t scale_count() const {
    return per_channel != 0 ? units : kSharedScaleCopies;
  }
};

// Operands: filter, bias, CompactScales, blocks.
Outcome LayOutProductBlocks(Call& call);
Outcome LayOutDepthwiseBlocks(Call& call);

}  // namespace midge::helium
