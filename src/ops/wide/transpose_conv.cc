// TRANSPOSE_CONV.
#include "ops/wide/contraction.h"
#include "ops/wide/reversed_window.h"

namespace midge {
namespace {

enum Field : uint8_t { kStrideWidth = 1, kStrideHeight, kActivation };

bool ReadTransposeConv(Node& node, ContractionDraft& draft) {
  Layer& layer = draft.layer;
  Dims shape;
  layer.input = node.input(2);
  layer.bias = node.input(3);
  MIDGE_TRY(node.RequireType(layer.output, layer.input.type));
  MIDGE_TRY(node.RequireRank(layer.input, 4) && node.RequireRank(layer.filter, 4));
  MIDGE_TRY(node.RequireSize(layer.filter, 3, layer.input.dim(3)));
  MIDGE_TRY(ProduceRequested(node, layer, layer.filter.dim(0), shape));

  Window window;
  for (uint32_t axis = 1; axis <= 2; ++axis) {
    WindowAxis& along = axis == 1 ? window.y : window.x;
    along.input = layer.input.shape[axis];
    along.output = shape[axis];
    along.taps = layer.filter.shape[axis];
    along.stride = node.Option<int32_t>(axis == 1 ? kStrideHeight : kStrideWidth);
    along.dilation = 1;
    MIDGE_TRY(ReverseAxis(node, along));
  }
  draft.params.channels = layer.filter.dim(0);
  draft.SetSizes(layer.filter.dim(3), layer.filter.count / layer.filter.dim(0));
  draft.SetWindow(node, Pairing::kTransposedWindow, window);
  draft.activation_field = kActivation;
  return true;
}

}  // namespace

bool PrepareTransposeConvInt8(Node& node) {
  return PrepareContraction(node, ReadTransposeConv, EmitInt8);
}

bool PrepareTransposeConvInt16(Node& node) {
  return PrepareContraction(node, ReadTransposeConv, EmitInt16x8);
}

bool PrepareTransposeConvFloat32(Node& node) {
  return PrepareContraction(node, ReadTransposeConv, EmitFloat32);
}

bool PrepareTransposeConvHybrid(Node& node) {
  return PrepareContraction(node, ReadTransposeConv, EmitHybrid);
}

bool PrepareTransposeConvUint8(Node& node) {
  return PrepareContraction(node, ReadTransposeConv, EmitUint8);
}

}  // namespace midge
