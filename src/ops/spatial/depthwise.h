// What every form of DEPTHWISE_CONV_2D shares.
#pragma once

#include <stdint.h>

#include "kernels/spatial_params.h"
#include "ops/node.h"

namespace midge {

inline constexpr uint32_t kDepthwiseActivationField = 4;
inline constexpr uint32_t kDepthwiseChannelAxis = 3;

// Set-up has a small budget of stack, so the filter and the bias are kept as their places alone.
struct DepthwiseLayer {
  explicit DepthwiseLayer(const Node& node) : input(node.input(0)), output(node.output(0)) {}

  Tensor input;
  Tensor output;
  Ref filter = Ref::kAbsent;  // If it is set before CheckDepthwise, it stands in for the model's.
  Ref bias = Ref::kAbsent;
};

// Checks the node's shapes, options and types, and fills `shape`.
bool CheckDepthwise(Node& node, DepthwiseLayer& layer, DepthwiseShape& shape);

// Produces the output, and declares the range and the cost of the next step. Reading an input takes
// much more stack after this.
bool ProduceDepthwise(Node& node, DepthwiseLayer& layer, const DepthwiseShape& shape);

// Lets the output overlap the input by WindowLead, and by `spare_channels` more.
void AllowDepthwiseOverlap(Node& node, const DepthwiseLayer& layer, const DepthwiseShape& shape,
                           uint32_t spare_channels);

}  // namespace midge
