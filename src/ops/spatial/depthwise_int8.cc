// DEPTHWISE_CONV_2D on int8, with int8 or int4 weights.
#include "kernels/portable/depthwise.h"
#include "ops/spatial/depthwise.h"

namespace midge {
namespace {

MIDGE_INLINE bool PrepareLayer(Node& node, Layer& layer) {
  DepthwiseInt8Params params;
  OutputScales scales;
  MIDGE_TRY(CheckDepthwise(node, layer, Type::kInt32, params.shape));
  MIDGE_TRY(ReadInt8Levels(node, layer, kDepthwiseActivationField, params.levels));
  MIDGE_TRY(scales.Read(node, layer, kDepthwiseChannelAxis));
  DeclarePixelwiseStep(node, layer, params.shape);
  return node.Emit(MIDGE_KERNEL(portable::DepthwiseInt8), params, layer.input, layer.output,
                   layer.filter, layer.bias, scales.NewTable(node, params.shape.output_channels));
}

}  // namespace

bool PrepareDepthwiseInt8(Node& node) {
  Layer layer = LayerOf(node);
  return PrepareLayer(node, layer);
}

bool PrepareDepthwiseInt4(Node& node) {
  Layer layer = LayerOf(node);
  return UnpackInt4Filter(node, layer.filter) && PrepareLayer(node, layer);
}

}  // namespace midge
