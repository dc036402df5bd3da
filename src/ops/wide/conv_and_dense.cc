// CONV_2D and FULLY_CONNECTED, in every type but int8.
#include "ops/matrix/layer_shape.h"
#include "ops/matrix/window.h"
#include "ops/wide/contraction.h"

namespace midge {
namespace {

constexpr uint32_t kConvBiasTypeField = 6;
constexpr uint32_t kDenseBiasTypeField = 4;

bool DeclaresInt32(const Node& node, uint32_t field) {
  return node.Option<int8_t>(field) == static_cast<int8_t>(Type::kInt32);
}

bool ReadConv(Node& node, ContractionDraft& draft) {
  Layer& layer = draft.layer;
  ConvShape shape;
  MIDGE_TRY(node.RequireType(layer.output, layer.input.type));
  MIDGE_TRY(CheckConvShape(node, layer, shape));
  ContractionParams& params = draft.params;
  params.channels = shape.output_channels;
  params.groups = shape.groups;
  draft.SetSizes(layer.filter.dim(3), layer.filter.count / params.channels);
  const bool pointwise = params.filter_row == params.depth &&
                         params.pixels == layer.input.count / shape.input_channels;
  if (!pointwise) draft.SetWindow(node, Pairing::kWindow, shape.window);
  draft.lead =
      WindowLead(shape.window, layer.input.dim(0), shape.input_channels * params.output_bytes,
                 shape.output_channels * params.output_bytes);
  draft.activation_field = kConvActivationField;
  draft.declares_narrow_sums = DeclaresInt32(node, kConvBiasTypeField);
  return true;
}

bool ReadDense(Node& node, ContractionDraft& draft) {
  DenseShape shape;
  MIDGE_TRY(node.RequireType(draft.layer.output, draft.layer.input.type));
  MIDGE_TRY(CheckDenseShape(node, draft.layer, shape));
  draft.params.channels = shape.units;
  draft.SetSizes(shape.depth, shape.depth);
  const uint32_t growth = shape.units - Min(shape.units, shape.depth);
  draft.lead = growth * (draft.params.pixels - 1) * draft.params.output_bytes;
  draft.activation_field = kDenseActivationField;
  draft.is_matrix_product = true;
  draft.declares_narrow_sums = DeclaresInt32(node, kDenseBiasTypeField);
  return true;
}

}  // namespace

bool PrepareConv2DFloat32(Node& node) { return PrepareContraction(node, ReadConv, EmitFloat32); }

bool PrepareConv2DInt16(Node& node) { return PrepareContraction(node, ReadConv, EmitInt16x8); }

bool PrepareConv2DHybrid(Node& node) { return PrepareContraction(node, ReadConv, EmitHybrid); }

bool PrepareConv2DUint8(Node& node) { return PrepareContraction(node, ReadConv, EmitUint8); }

bool PrepareFullyConnectedFloat32(Node& node) {
  return PrepareContraction(node, ReadDense, EmitFloat32);
}

bool PrepareFullyConnectedInt16(Node& node) {
  return PrepareContraction(node, ReadDense, EmitInt16x8);
}

bool PrepareFullyConnectedHybrid(Node& node) {
  return PrepareContraction(node, ReadDense, EmitHybrid);
}

bool PrepareFullyConnectedUint8(Node& node) {
  return PrepareContraction(node, ReadDense, EmitUint8);
}

}  // namespace midge
