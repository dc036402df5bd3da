#include "ops/matrix/layer_shape.h"

#include "ops/matrix/window.h"

namespace midge {
namespace {

constexpr uint32_t kConvDilationField = 4;
enum DenseField : uint32_t { kWeightsFormat = 1, kKeepNumDims };

}  // namespace

bool CheckConvShape(Node& node, Layer& layer, ConvShape& shape) {
  const Tensor& filter = layer.filter;
  MIDGE_TRY(node.RequireRank(filter, 4));
  MIDGE_TRY(ReadWindow(node, layer.input, filter.shape[1], filter.shape[2], kConvDilationField,
                       shape.window));
  shape.input_channels = layer.input.dim(3);
  shape.output_channels = filter.dim(0);
  shape.groups = shape.input_channels / filter.dim(3);
  if (shape.groups * filter.dim(3) != shape.input_channels) {
    return node.Fail(Reason::kConvInputChannels, filter, layer.input.shape[3], filter.shape[3]);
  }
  if (shape.output_channels % shape.groups != 0) {
    return node.Fail(Reason::kConvGroups, filter, static_cast<int32_t>(shape.groups),
                     filter.shape[0]);
  }
  return ProduceImage(node, layer.output, layer.input.dim(0), shape.window, shape.output_channels);
}

bool CheckDenseShape(Node& node, Layer& layer, DenseShape& shape) {
  const Tensor& input = layer.input;
  const Tensor& filter = layer.filter;
  const auto format = node.Option<int8_t>(kWeightsFormat);
  if (format != 0) return node.Fail(Reason::kDenseWeightsFormat, 0, format);
  MIDGE_TRY(node.RequireRank(filter, 2));
  shape = {filter.dim(1), filter.dim(0)};

  const bool keeps_axes = node.Flag(kKeepNumDims) && input.rank() != 0;
  const uint32_t values = keeps_axes ? input.last_dim() : input.count;
  if (keeps_axes ? values != shape.depth : values % shape.depth != 0) {
    return node.Fail(Reason::kDenseDepth, input, filter.shape[1], static_cast<int32_t>(values));
  }
  Dims derived(input.shape);
  if (!keeps_axes) {
    derived.rank = 2;
    derived[0] = static_cast<int32_t>(input.count / shape.depth);
  }
  derived[derived.rank - 1] = filter.shape[0];
  return node.Produce(layer.output, derived);
}

}  // namespace midge
