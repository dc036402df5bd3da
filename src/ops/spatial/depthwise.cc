#include "ops/spatial/depthwise.h"

#include "ops/matrix/window.h"

namespace midge {
namespace {

constexpr uint32_t kMultiplierField = 3;
constexpr uint32_t kDilationField = 5;

}  // namespace

bool CheckDepthwise(Node& node, Layer& layer, Type bias_type, DepthwiseShape& shape) {
  const Tensor& filter = layer.filter;
  MIDGE_TRY(node.RequireRank(filter, 4) && node.RequireSize(filter, 0, 1));
  MIDGE_TRY(ReadWindow(node, layer.input, filter.shape[1], filter.shape[2], kDilationField,
                       shape.window));
  const int32_t inputs = layer.input.shape[kDepthwiseChannelAxis];
  const int32_t outputs = filter.shape[kDepthwiseChannelAxis];
  if (outputs % inputs != 0) return node.Fail(Reason::kDepthwiseChannels, filter, inputs, outputs);
  // The field repeats what the shapes say, so newer converters may leave it 0.
  const auto multiplier = node.Option<int32_t>(kMultiplierField);
  if (multiplier != 0 && multiplier != outputs / inputs) {
    return node.Fail(Reason::kDepthMultiplier, filter, inputs, multiplier);
  }
  shape.input_channels = static_cast<uint32_t>(inputs);
  shape.output_channels = static_cast<uint32_t>(outputs);
  return CheckBias(node, layer.bias, shape.output_channels, bias_type) &&
         node.RequireType(layer.output, layer.input.type) &&
         ProduceImage(node, layer.output, layer.input.dim(0), shape.window, shape.output_channels);
}

uint32_t DepthwiseLead(const Layer& layer, const DepthwiseShape& shape) {
  const uint32_t bytes = layer.input.element_bytes();
  return WindowLead(shape.window, layer.input.dim(0), shape.input_channels * bytes,
                    shape.output_channels * bytes);
}

void DeclareDepthwiseStep(Node& node, const Layer& layer, const DepthwiseShape& shape) {
  const uint32_t pixels = layer.output.count / shape.output_channels;
  node.SetRange(pixels);
  node.CountMacs(uint64_t{pixels} * layer.filter.count);
}

void DeclarePixelwiseStep(Node& node, const Layer& layer, const DepthwiseShape& shape) {
  const uint32_t pixel_bytes = shape.output_channels * layer.output.element_bytes();
  node.AllowOverlap(layer.output, layer.input, DepthwiseLead(layer, shape) + pixel_bytes);
  DeclareDepthwiseStep(node, layer, shape);
}

}  // namespace midge
