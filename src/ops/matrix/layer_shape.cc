#include "ops/matrix/layer_shape.h"

namespace midge {
namespace {

constexpr uint32_t kConvDilationField = 4;
enum DenseField : uint32_t { kWeightsFormat = 1, kKeepNumDims };

bool KeepsAxes(const Node& node, const Tensor& input) {
  return node.Flag(kKeepNumDims) && input.rank() != 0;
}

}  // namespace

bool DeriveConvShape(Node& node, const Tensor& input, Shape filter, ConvShape& shape) {
  MIDGE_TRY(node.RequireRank(input, 4));
  const int32_t groups = input.shape[3] / filter[3];
  if (groups * filter[3] != input.shape[3]) {
    return node.Fail(Reason::kConvInputChannels, input, filter[3], input.shape[3]);
  }
  if (filter[0] % groups != 0) return node.Fail(Reason::kConvGroups, input, groups, filter[0]);
  shape.input_channels = input.dim(3);
  shape.output_channels = static_cast<uint32_t>(filter[0]);
  shape.groups = static_cast<uint32_t>(groups);
  return ReadWindow(node, input, filter[1], filter[2], kConvDilationField, shape.window);
}

bool DeriveDenseShape(Node& node, const Tensor& input, const Tensor& filter, DenseShape& shape) {
  const auto format = node.Option<int8_t>(kWeightsFormat);
  if (format != 0) return node.Fail(Reason::kDenseWeightsFormat, 0, format);
  MIDGE_TRY(node.RequireRank(filter, 2));
  shape = {filter.dim(1), filter.dim(0)};
  const bool keeps_axes = KeepsAxes(node, input);
  const uint32_t values = keeps_axes ? input.last_dim() : input.count;
  if (keeps_axes ? values == shape.depth : values % shape.depth == 0) return true;
  return node.Fail(Reason::kDenseDepth, input, filter.shape[1], static_cast<int32_t>(values));
}

bool ProduceDense(Node& node, const Tensor& input, Tensor& output, const DenseShape& shape) {
  const uint32_t rows = input.count / shape.depth;
  // Older writers keep the input's axes without saying so.
  const bool keeps_axes =
      KeepsAxes(node, input) ||
      (output.rank() > 2 && output.rank() == input.rank() && input.last_dim() == shape.depth);
  Dims derived(input.shape);
  if (!keeps_axes) {
    derived.rank = 2;
    derived[0] = static_cast<int32_t>(rows);
  }
  derived[derived.rank - 1] = static_cast<int32_t>(shape.units);
  return node.Produce(output, derived);
}

}  // namespace midge
