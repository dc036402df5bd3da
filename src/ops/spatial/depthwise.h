// What every form of DEPTHWISE_CONV_2D shares.
#pragma once

#include <stdint.h>

#include "kernels/spatial_params.h"
#include "ops/matrix/weights.h"

namespace midge {

inline constexpr uint32_t kDepthwiseActivationField = 4;
inline constexpr uint32_t kDepthwiseChannelAxis = 3;

// Checks the node's shapes, options and types, produces its output and fills `shape`.
bool CheckDepthwise(Node& node, Layer& layer, Type bias_type, DepthwiseShape& shape);

// WindowLead, for this layer.
uint32_t DepthwiseLead(const Layer& layer, const DepthwiseShape& shape);

// Declares the next step: its range and its cost.
void DeclareDepthwiseStep(Node& node, const Layer& layer, const DepthwiseShape& shape);

// DeclareDepthwiseStep, with the overlap of a kernel that writes a pixel while it reads its window.
void DeclarePixelwiseStep(Node& node, const Layer& layer, const DepthwiseShape& shape);

}  // namespace midge
