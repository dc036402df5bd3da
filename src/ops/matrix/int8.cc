// CONV_2D and FULLY_CONNECTED on int8, with int8 or int4 weights.
#include "kernels/portable/matrix_int8.h"
#include "ops/matrix/layer_shape.h"
#include "ops/matrix/window.h"

namespace midge {
namespace {

bool PrepareConv(Node& node, Layer& layer) {
  ConvInt8Params params;
  const ConvShape& shape = params.shape;
  OutputScales scales;
  MIDGE_TRY(CheckConvShape(node, layer, params.shape));
  MIDGE_TRY(CheckBias(node, layer.bias, shape.output_channels, Type::kInt32));
  MIDGE_TRY(ReadInt8Levels(node, layer, kConvActivationField, params.levels));
  MIDGE_TRY(scales.Read(node, layer, 0));
  node.SetRange(layer.output.count / shape.output_channels);
  return node.Emit(MIDGE_KERNEL(portable::ConvInt8), params, layer.input, layer.output,
                   layer.filter, layer.bias, scales.NewTable(node, shape.output_channels));
}

bool PrepareDense(Node& node, Layer& layer) {
  DenseInt8Params params;
  OutputScales scales;
  MIDGE_TRY(CheckDenseShape(node, layer, params.shape));
  MIDGE_TRY(CheckBias(node, layer.bias, params.shape.units, Type::kInt32));
  MIDGE_TRY(ReadInt8Levels(node, layer, kDenseActivationField, params.levels));
  MIDGE_TRY(scales.Read(node, layer, 0));
  scales.RoundAsDense();
  params.filter_zero_point = static_cast<int16_t>(layer.filter.zero_point);
  params.scale_step = scales.per_channel();
  node.SetRange(layer.output.count);
  return node.Emit(MIDGE_KERNEL(portable::DenseInt8), params, layer.input, layer.output,
                   layer.filter, layer.bias,
                   scales.NewTable(node, scales.per_channel() ? params.shape.units : 1));
}

}  // namespace

bool PrepareConv2DInt8(Node& node) {
  Layer layer = LayerOf(node);
  return PrepareConv(node, layer);
}

bool PrepareConv2DInt4(Node& node) {
  Layer layer = LayerOf(node);
  return UnpackInt4Filter(node, layer.filter) && PrepareConv(node, layer);
}

bool PrepareFullyConnectedInt8(Node& node) {
  Layer layer = LayerOf(node);
  return PrepareDense(node, layer);
}

bool PrepareFullyConnectedInt4(Node& node) {
  Layer layer = LayerOf(node);
  return UnpackInt4Filter(node, layer.filter) && PrepareDense(node, layer);
}

}  // namespace midge
