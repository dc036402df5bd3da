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
  Ref scratch = Ref::kAbsent;
  dsp::TiledDepthwiseParams params;  // The tiling is set only for a tiled kernel.
};

// Declares a tiled kernel's scratch and overlap.
MIDGE_NOINLINE void ReserveTiles(Node& node, IntegerDepthwise& layer);

// The tiling is part of the params only if there is scratch.
MIDGE_NOINLINE bool EmitDepthwiseStep(Node& node, NamedKernel kernel, const IntegerDepthwise& layer,
                                      Ref scales);

// Inlined, so that the two frames do not add up on the stack.
MIDGE_INLINE bool EmitTiledDepthwise(Node& node, NamedKernel kernel, IntegerDepthwise& layer,
                                     Ref scales) {
  ReserveTiles(node, layer);
  return EmitDepthwiseStep(node, kernel, layer, scales);
}

// Offers an int8 layer to the kernel for compiled models.
#if defined(MIDGE_HOST_TOOLS)
Packing PackDepthwise(Node& node, IntegerDepthwise& layer);
#else
constexpr Packing PackDepthwise(Node&, IntegerDepthwise&) { return Packing::kDeclined; }
#endif

}  // namespace midge
