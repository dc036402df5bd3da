// The range of the kernels that multiply three pixels at a time.
//
// Three pixels of a deep layer can take longer than a budget, and single ones are slower. So a unit
// is one part of the channels of a bundle: three pixels, or one of those that are left over. A
// bundle's input stays in scratch from its first part to its last.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::dsp {

// The last part also takes the channels that are left over.
inline constexpr uint32_t kPartChannels = 16;

constexpr uint32_t PartsOf(uint32_t channels) {
  return channels < kPartChannels ? 1 : channels / kPartChannels;
}

template <typename Layer>
struct ByThrees {
  Layer layer;
  uint32_t triples;  // The bundles of three pixels. They come first.
};

// Whole bundles of one size, or some channels of one.
struct Piece {
  uint32_t next_unit;
  uint32_t pixel;
  uint32_t pixels;
  uint32_t channel;
};

// Moves to the piece that starts at its `next_unit`, and returns how many channels it has.
uint32_t NextPiece(Piece& piece, uint32_t end_unit, uint32_t triples, uint32_t channels);

}  // namespace midge::dsp
