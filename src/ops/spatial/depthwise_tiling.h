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

// A cost is an estimate of a Cortex-M4's cycles for one output.
inline constexpr uint32_t kUnusableTiling = UINT32_MAX;

// Fills params.tiling from params.shape, whose output must have been produced, and returns its
// cost.
uint32_t ChooseTiling(TilingRules rules, dsp::TiledDepthwiseParams& params);

inline uint32_t TapsOf(const DepthwiseShape& shape) {
  return static_cast<uint32_t>(shape.window.y.taps * shape.window.x.taps);
}

// The costs of the other kernels: the portable ones, and the best for int8 that has no tiles.
inline uint32_t PortableCost(const DepthwiseShape& shape) { return 15 * TapsOf(shape) + 180; }
inline uint32_t ByPixelCost(const DepthwiseShape& shape) {
  return HasFourLanes(shape) ? 6 * TapsOf(shape) + 45 : PortableCost(shape);
}

inline bool Is3x3(const dsp::DepthwiseTiling& tiling) { return tiling.records > 1; }

inline bool TilesMayOverlap(const DepthwiseShape& shape) {
  return shape.input_channels == 1 || shape.input_channels == shape.output_channels;
}

}  // namespace midge
