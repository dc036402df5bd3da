#include "ops/spatial/depthwise.h"

#include "ops/matrix/weights.h"
#include "ops/matrix/window.h"
#include "ops/pace.h"

namespace midge {
namespace {

constexpr uint32_t kMultiplierField = 3;
constexpr uint32_t kDilationField = 5;

MIDGE_NOINLINE bool ReadFilter(Node& node, DepthwiseLayer& layer, DepthwiseShape& shape) {
  const Tensor filter = node.input(1);
  if (layer.filter == Ref::kAbsent) layer.filter = filter;
  MIDGE_TRY(node.RequireRank(filter, 4) && node.RequireSize(filter, 0, 1));
  MIDGE_TRY(node.RequireRank(layer.input, 4));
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
  shape.window.y.taps = filter.shape[1];
  shape.window.x.taps = filter.shape[2];
  return true;
}

MIDGE_NOINLINE bool ReadBias(Node& node, DepthwiseLayer& layer, uint32_t channels) {
  const Tensor bias = node.input(2);
  layer.bias = bias;
  Type type = layer.input.type == Type::kFloat32 ? Type::kFloat32 : Type::kInt32;
  if (layer.input.type == Type::kInt16 && bias.type != Type::kInt32) type = Type::kInt64;
  return CheckBias(node, bias, channels, type);
}

}  // namespace

bool CheckDepthwise(Node& node, DepthwiseLayer& layer, DepthwiseShape& shape) {
  Window& window = shape.window;
  MIDGE_TRY(ReadFilter(node, layer, shape));
  MIDGE_TRY(ReadWindow(node, layer.input, window.y.taps, window.x.taps, kDilationField, window));
  MIDGE_TRY(ReadBias(node, layer, shape.output_channels));
  return node.RequireType(layer.output, layer.input.type);
}

bool ProduceDepthwise(Node& node, DepthwiseLayer& layer, const DepthwiseShape& shape) {
  const Window& window = shape.window;
  MIDGE_TRY(ProduceImage(node, layer.output, layer.input.dim(0), window, shape.output_channels));
  const auto taps = static_cast<uint32_t>(window.y.taps * window.x.taps);
  const Pace pace = node.target().has_dsp() ? Pace::kDspDepthwise
                    : layer.input.type == Type::kInt8
                        ? Pace::kScalarDepthwise
                        : WidePace(node.target(), layer.input.type == Type::kFloat32);
  node.SetRange(layer.output.count / shape.output_channels,
                CyclesOf(shape.output_channels, taps, pace));
  node.CountMacs(uint64_t{layer.output.count} * taps);
  return true;
}

void AllowDepthwiseOverlap(Node& node, const DepthwiseLayer& layer, const DepthwiseShape& shape,
                           uint32_t spare_channels) {
  const uint32_t bytes = layer.input.element_bytes();
  const uint32_t lead = WindowLead(shape.window, layer.input.dim(0), shape.input_channels * bytes,
                                   shape.output_channels * bytes);
  node.AllowOverlap(layer.output, layer.input, lead + spare_channels * bytes);
}

}  // namespace midge
