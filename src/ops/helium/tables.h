// The scales and blocks that Helium's integer kernels read, and the proof that 16x8 sums are small.
#pragma once

#include <stdint.h>

#include "kernels/helium/blocks.h"
#include "ops/matrix/weights.h"

namespace midge::helium {

// Scales that FitFastScales.
struct UnitScales {
  Scale operator[](uint32_t unit) const;

  const OutputScales& scales;
  bool wide_sums;  // Each multiplier keeps only the 15 bits that RequantizeWide uses.
  // If given, a unit whose value here exceeds 32 bits gets the scale that NarrowBias assumes.
  const int64_t* wide_bias = nullptr;
};

// A table of CompactScales.
Ref NewCompactScales(Node& node, UnitScales scales, uint32_t count);

// A layer's filter and bias, as its kernel finds them.
struct Weights {
  // Whether they are the node's own, and constant. Only then can prepare read them.
  [[nodiscard]] bool Known(const Node& node) const;

  Ref filter;
  Ref bias;
};

// These give a table where the plan is compiled and the weights are known. If not, they give
// scratch, and emit the step that fills it. If that fails, so does the next Emit.
Ref NewProductBlocks(Node& node, const BlockParams& params, Weights weights, UnitScales scales);
Ref NewDepthwiseBlocks(Node& node, const BlockParams& params, Weights weights, UnitScales scales);

// Whether each unit's sum, with its int64 bias, fits 32 bits for any input of int16, once
// NarrowBias has been applied. The units' weights start `unit_step` apart, and one unit's lie
// `weight_step` apart.
bool SumsFit(const Node& node, Weights weights, const BlockParams& params, uint32_t unit_step,
             uint32_t weight_step);

// Pruning leaves units with no weights, a vast bias and a tiny scale. In a layer whose SumsFit,
// this gives them a small bias and scale with the same output. It returns the layer's scales.
UnitScales NarrowBias(Node& node, const OutputScales& scales, int32_t output_zero_point, Ref& bias);

}  // namespace midge::helium
