// The inner loops of a compiled model's convolutions: two vectors times four units at a time, in
// 15 cycles for 16 products.
//
// A word of weights holds two depths of two units, each half being 256 * upper + lower. SMLAD with
// the word as it is, and with its SXTB16, gives two sums whose difference is 256 times the upper
// unit's. So that unit's sum must fit in 24 bits, and its weights must not be -128.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/dsp/fast_scale.h"

namespace midge::dsp {

// A packed filter is a run of blocks of four units: lower, upper, lower, upper. Each is, in words:
//   4          the biases, less the input zero point's share; an upper one is 256 * upper + lower
//   2 a step   the two pairs' weights for the two depths of that step
//   8          a FastScale for each unit
// One or two units that are left over make a half block: one pair, which always rounds halves away
// from zero. The last block or half block ends at the last unit, and so may repeat one.
inline constexpr uint32_t kBlockUnits = 4;
constexpr uint32_t WholeBlocks(uint32_t units) { return (units + 1) / kBlockUnits; }
constexpr bool EndsInHalfBlock(uint32_t units) { return WholeBlocks(units) * kBlockUnits < units; }
constexpr uint32_t HalfBlockWords(uint32_t steps) { return 6 + steps; }

// Each row of a window takes steps of its own. Every whole word gives its depths 0 and 2, then 1
// and 3; the rest go in order, and an odd one is paired with a weight of 0.
constexpr uint32_t StepsOfRow(uint32_t bytes) { return (bytes + 1) / 2; }
constexpr uint32_t DepthInRow(uint32_t bytes, uint32_t step, uint32_t half) {
  return step / 2 < bytes / 4 ? step / 2 * 4 + step % 2 + 2 * half : 2 * step + half;
}

// Columns are the two vectors' words for each step, then the output's zero point and an end mark,
// which is less than any pair of values.
constexpr uint32_t PairColumnBytes(uint32_t steps) { return 8 * (steps + 1); }

enum class Rounding : uint8_t {
  // Halves round up, which saves an instruction. Either no negative result survives the
  // activation, or the FastScale's power is 1 lower, which tips just the negative halves down.
  kHalvesUp,
  kHalvesAwayFromZero,
};

// The assembly loads the fields of these two in this order.
struct RowPair {
  uint32_t bytes;
  uint32_t count;
  uint32_t first_gap;  // From the end of a row to the start of the next.
  uint32_t second_gap;
};

struct PackedProduct {
  int8_t* output;
  const int32_t* filter;
  uint32_t output_pitch;  // 0 if the two vectors are the same.
  uint32_t last_block;    // The first unit of the last whole block.
  int32_t* columns;
  uint32_t entry;
  uint32_t half_block;  // From last_block to the half block's first unit, or 0 for none.
  uint32_t steps;
};

#if MIDGE_DSP_ASM
static_assert(offsetof(PackedProduct, steps) == 28);
#endif

// Sets the fields that follow from these, and ends the columns. There are at least kBlockUnits.
void StartPackedProduct(PackedProduct& product, uint32_t units, uint32_t steps,
                        int32_t output_zero_point, Rounding rounding);

void ExpandPair(int32_t* columns, const int8_t* first, const int8_t* second, const RowPair& rows);

void MultiplyPair(const PackedProduct& product);

}  // namespace midge::dsp
