// Chooses the tiles of the DSP depthwise kernels, and lays out their scratch.
#pragma once

#include <stdint.h>

#include "kernels/dsp/depthwise.h"
#include "ops/target.h"

namespace midge {

struct TilingRules {
  uint8_t value_bytes;
  // A 3x3 window is laid out for the 3x3 kernels if its stride along a line is at most this.
  uint8_t max_3x3_stride;
  Goal goal;
  bool packed;  // The records lie in a table.
};

// Fills params.tiling from params.shape, whose output must have been produced. Returns false if the
// tiled kernels cannot take the layer, or would be slower than the portable one.
bool ChooseTiling(TilingRules rules, dsp::TiledDepthwiseParams& params);

inline bool Is3x3(const dsp::DepthwiseTiling& tiling) { return tiling.records > 1; }

inline bool TilesMayOverlap(const DepthwiseShape& shape) {
  return shape.input_channels == 1 || shape.input_channels == shape.output_channels;
}

}  // namespace midge
