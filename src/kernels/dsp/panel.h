// A panel holds pixels' inputs as halfwords, less their zero point, ready to meet rows of 8-bit
// weights that lie as the model stores them.
//
// Values go in groups of four, ordered 0, 2, 1, 3 as SXTB16 splits a word of weights. The groups of
// a pair of pixels alternate, and so do their sums. A lone pixel is the first of a pair.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "kernels/compiler.h"

namespace midge::dsp {

union PanelGroup {
  int16_t values[4];
  int32_t words[2];
};

// Copies values [first, first + count) of some pixels.
struct PanelCopy {
  PanelGroup* panel;
  uint32_t pair_groups;  // From one pair to the next.
  uint32_t first_slot;
  uint32_t end_slot;
  uint32_t input_step;  // From one pixel's values to the next one's.
  int32_t zero_point;   // 0 for int16.

  [[nodiscard]] MIDGE_INLINE PanelGroup* GroupsOf(uint32_t slot) const {
    return panel + slot / 2 * pair_groups + slot % 2;
  }
};

using PackPanel = void (*)(const PanelCopy& copy, const void* input, uint32_t first,
                           uint32_t count);
void PackInt8(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count);
void PackUint8(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count);
void PackInt16(const PanelCopy& copy, const void* input, uint32_t first, uint32_t count);

// Makes the first `count` values of the copy's pixels zero.
void ClearPanel(const PanelCopy& copy, uint32_t count);

// The assembly loads these fields in this order.
struct PanelProduct {
  const PanelGroup* panel;
  const uint8_t* weights;
  uint32_t row_bytes;      // From one channel's weights to the next one's.
  int32_t weight_offsets;  // Minus their zero point, in both halves.
  int32_t* sums;           // With room for an even number of channels. They wrap.
  uint32_t channels;
  uint32_t count;       // Values of each pixel; it may be 0.
  uint32_t accumulate;  // 0 to overwrite the sums.
};

using MultiplyPanel = void (*)(const PanelProduct& product);
void MultiplyPairByInt8(const PanelProduct& product);
void MultiplyPairByUint8(const PanelProduct& product);
void MultiplyLoneByInt8(const PanelProduct& product);
void MultiplyLoneByUint8(const PanelProduct& product);

}  // namespace midge::dsp
