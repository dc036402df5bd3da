// DEPTHWISE_CONV_2D on int16, uint8 and float activations.
#include "kernels/portable/depthwise.h"
#include "ops/quantization.h"
#include "ops/spatial/depthwise.h"

namespace midge {
namespace {

// RequantizeWide shifts right by at least one bit.
constexpr int32_t kMaxWideShift = 14;

bool PrepareFloat(Node& node, NamedKernel kernel) {
  Layer layer = LayerOf(node);
  DepthwiseFloatParams params;
  Range<float> range;
  MIDGE_TRY(CheckDepthwise(node, layer, Type::kFloat32, params.shape));
  MIDGE_TRY(ActivationRange(node, kDepthwiseActivationField, range));
  params.min = range.min;
  params.max = range.max;
  params.scale_step = 0;
  Ref scales_ref = Ref::kAbsent;
  if (layer.filter.type != Type::kFloat32) {
    Vector<float> scales;
    MIDGE_TRY(node.ChannelScales(layer.filter, kDepthwiseChannelAxis, scales));
    if (layer.filter.zero_point != 0) {
      return node.Fail(Reason::kNotSymmetric, layer.filter, 0, layer.filter.zero_point);
    }
    params.scale_step = scales.size() > 1;
    scales_ref = node.RefOf({reinterpret_cast<const uint8_t*>(scales.begin()),
                             scales.size() * uint32_t{sizeof(float)}});
  }
  DeclarePixelwiseStep(node, layer, params.shape);
  return node.Emit(kernel, params, layer.input, layer.output, layer.filter, layer.bias, scales_ref);
}

}  // namespace

bool PrepareDepthwiseFloat32(Node& node) {
  return PrepareFloat(node, MIDGE_KERNEL(portable::DepthwiseFloat32));
}

bool PrepareDepthwiseHybrid(Node& node) {
  return PrepareFloat(node, MIDGE_KERNEL(portable::DepthwiseHybrid));
}

bool PrepareDepthwiseInt16(Node& node) {
  Layer layer = LayerOf(node);
  DepthwiseInt16Params params;
  Range<int32_t> range;
  OutputScales scales;
  const bool narrow_bias = layer.bias.type == Type::kInt32;
  MIDGE_TRY(CheckDepthwise(node, layer, narrow_bias ? Type::kInt32 : Type::kInt64, params.shape));
  MIDGE_TRY(ActivationRange(node, kDepthwiseActivationField, layer.output, range));
  MIDGE_TRY(scales.Read(node, layer, kDepthwiseChannelAxis));
  const int32_t shift = scales.Largest().shift;
  if (shift > kMaxWideShift) {
    return node.Fail(Reason::kScaleRatio, layer.output, kMaxWideShift, shift);
  }
  params.min = static_cast<int16_t>(range.min);
  params.max = static_cast<int16_t>(range.max);
  params.bias_bytes = narrow_bias ? sizeof(int32_t) : sizeof(int64_t);
  const Ref table = scales.NewTable(node, params.shape.output_channels);
  DeclarePixelwiseStep(node, layer, params.shape);
  return node.Emit(MIDGE_KERNEL(portable::DepthwiseInt16), params, layer.input, layer.output,
                   layer.filter, layer.bias, table);
}

bool PrepareDepthwiseUint8(Node& node) {
  Layer layer = LayerOf(node);
  DepthwiseUint8Params params;
  Range<int32_t> range;
  OutputScales scales;
  MIDGE_TRY(CheckDepthwise(node, layer, Type::kInt32, params.shape));
  MIDGE_TRY(ActivationRange(node, kDepthwiseActivationField, layer.output, range));
  MIDGE_TRY(scales.Read(node, layer, kDepthwiseChannelAxis));
  if (scales.per_channel()) return node.Fail(Reason::kDepthwiseUint8Scales, layer.filter);
  scales.RoundAsDense();
  params.input_zero_point = static_cast<uint8_t>(layer.input.zero_point);
  params.output_zero_point = static_cast<uint8_t>(layer.output.zero_point);
  params.min = static_cast<uint8_t>(range.min);
  params.max = static_cast<uint8_t>(range.max);
  params.filter_zero_point = layer.filter.zero_point;
  DeclarePixelwiseStep(node, layer, params.shape);
  return node.Emit(MIDGE_KERNEL(portable::DepthwiseUint8), params, layer.input, layer.output,
                   layer.filter, layer.bias, scales.NewTable(node, 1));
}

}  // namespace midge
