// Depthwise convolution of int8, sixteen channels and two taps at a time.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/helium/blocks.h"
#include "kernels/matrix_params.h"

namespace midge::helium {

// Keeps the blocks small, and a sum far from saturating.
inline constexpr uint32_t kMaxDepthwiseTaps = 128;

struct DepthwiseInt8Params {
  Window window;
  uint32_t channels;  // A multiple of 4, of the input and of the output.
  Int8Levels levels;
  // A tap in the padding reads a stretch of zero points that serves this many pixels.
  uint32_t padded_pixels;

  [[nodiscard]] uint32_t taps() const {
    return static_cast<uint32_t>(window.y.taps * window.x.taps);
  }
  // Scratch holds each tap's offset, two more that are loaded and not used, and then that stretch.
  [[nodiscard]] uint32_t offset_count() const { return PaddedTaps(taps()) + 2; }
  [[nodiscard]] uint32_t padding_bytes() const {
    return ((padded_pixels - 1) * static_cast<uint32_t>(window.x.stride) + 1) * channels;
  }
};

// Operands: input, output, depthwise blocks, scratch. The products of taps 2n + 1 and 2n + 2 are
// added in 16 bits, so no channel may have -128 for both.
Outcome DepthwiseInt8(Call& call);
// For a range that starts at the zero point or above, where no negative half shows.
Outcome DepthwiseRectifiedInt8(Call& call);

}  // namespace midge::helium
