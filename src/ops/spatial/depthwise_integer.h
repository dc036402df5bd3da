// An integer DEPTHWISE_CONV_2D once it has been checked, and the ways to emit it.
#pragma once

#include "kernels/dsp/depthwise.h"
#include "ops/matrix/packing.h"
#include "ops/matrix/weights.h"
#include "ops/spatial/depthwise.h"

namespace midge {

struct IntegerDepthwise : DepthwiseLayer {
  using DepthwiseLayer::DepthwiseLayer;

  OutputScales scales;
  dsp::TiledDepthwiseParams params;  // The tiling is set only for a tiled kernel.
};

// Emits a tiled kernel with its scratch and overlap.
bool EmitTiledDepthwise(Node& node, NamedKernel kernel, const IntegerDepthwise& layer, Ref scales);

// Offers an int8 layer to the kernel for compiled models.
#if defined(MIDGE_HOST_TOOLS)
Packing PackDepthwise(Node& node, IntegerDepthwise& layer);
#else
constexpr Packing PackDepthwise(Node&, IntegerDepthwise&) { return Packing::kDeclined; }
#endif

}  // namespace midge
