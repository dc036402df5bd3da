// A 3x3 convolution of stride 1 by Winograd's F(2x2, 3x3): 16 products for each 2x2 tile of
// outputs, where the direct way takes 36. The filter is transformed ahead of time, with twice the
// usual matrix G, so that all is in integers and the sums are exactly 4 times the direct ones.
#pragma once

#include "kernels/call.h"
#include "kernels/matrix_params.h"

namespace midge::dsp {

// The filter is a run of blocks of four units, of which the last ends at the last unit. A block is:
//   for each of the tile's 16 places, and each step, a pair of halfwords for each unit;
//   a WinogradUnit for each unit.
// A word of the input's channels gives two steps: its channels 0 and 2, then 1 and 3. The last word
// ends at the last channel, with weights of 0 for those that it repeats. The transformed filter's
// last row and last column are negated.
inline constexpr uint32_t kWinogradUnits = 4;
inline constexpr uint32_t kWinogradPlaces = 16;
constexpr uint32_t WinogradSteps(uint32_t channels) { return (channels + 3) / 4 * 2; }

struct WinogradUnit {
  int32_t bias;  // Less the input zero point's share.
  int32_t fraction;
  int32_t power;
};

constexpr uint32_t WinogradBlockWords(uint32_t channels) {
  return kWinogradUnits * (kWinogradPlaces * WinogradSteps(channels) + 3);
}

constexpr uint32_t WinogradScratchBytes(uint32_t channels) {
  return (WinogradSteps(channels) + 1 + kWinogradUnits) * kWinogradPlaces * 8 +
         kWinogradPlaces * channels;
}

struct WinogradParams {
  // Its window is the tiles': 4 taps, a stride of 2. It has one group, and at least 4 input and
  // output channels.
  ConvInt8Params tiles;
  uint32_t output_height;
  uint32_t output_width;
};

// Takes a range of tiles, and reads a tile's inputs before it writes that tile.
// Operands: input, output, transformed filter, scratch.
Outcome WinogradConvInt8(Call& call);

}  // namespace midge::dsp
