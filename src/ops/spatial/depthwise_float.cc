// DEPTHWISE_CONV_2D on float activations, with float or int8 weights.
#include "kernels/dsp/depthwise_float.h"

#include "kernels/portable/depthwise.h"
#include "ops/isa_rules.h"
#include "ops/quantization.h"
#include "ops/spatial/depthwise.h"
#include "ops/tuning.h"

namespace midge {
namespace {

MIDGE_NOINLINE bool ReadFilterScales(Node& node, DepthwiseFloatParams& params, Ref& ref) {
  const Tensor filter = node.input(1);
  if (filter.type == Type::kFloat32) return true;
  Vector<float> scales;
  MIDGE_TRY(node.ChannelScales(filter, kDepthwiseChannelAxis, scales));
  if (filter.zero_point != 0) return node.Fail(Reason::kNotSymmetric, filter, 0, filter.zero_point);
  params.scale_step = scales.size() > 1;
  ref = node.RefOf(
      {reinterpret_cast<const uint8_t*>(scales.begin()), scales.size() * uint32_t{sizeof(float)}});
  return true;
}

// `tuned` is for the shapes with four lanes.
bool PrepareFloat(Node& node, NamedKernel plain, NamedKernel tuned) {
  DepthwiseLayer layer(node);
  DepthwiseFloatParams params;
  const DepthwiseShape& shape = params.shape;
  Range<float> range;
  Ref scales = Ref::kAbsent;
  params.scale_step = 0;
  MIDGE_TRY(CheckDepthwise(node, layer, params.shape));
  MIDGE_TRY(ActivationRange(node, kDepthwiseActivationField, range));
  MIDGE_TRY(ReadFilterScales(node, params, scales));
  MIDGE_TRY(ProduceDepthwise(node, layer, shape));
  params.min = range.min;
  params.max = range.max;
  AllowDepthwiseOverlap(node, layer, shape, shape.output_channels);
  const bool fast = HasFourLanes(shape);
  return node.Emit(fast ? tuned : plain, params, layer.input, layer.output, layer.filter,
                   layer.bias, scales);
}

}  // namespace

bool PrepareDepthwiseFloat32(Node& node) {
  const NamedKernel own = ReplacementFor<portable::DepthwiseFloat32>(node);
  if (own.function != nullptr) return PrepareFloat(node, own, own);
  const NamedKernel plain = MIDGE_KERNEL(portable::DepthwiseFloat32);
  const bool has_dsp = HasDspExtras(node);
  return PrepareFloat(node, plain, has_dsp ? MIDGE_KERNEL(dsp::DepthwiseFloat32) : plain);
}

bool PrepareDepthwiseHybrid(Node& node) {
  const NamedKernel kernel = MIDGE_KERNEL(portable::DepthwiseHybrid);
  return PrepareFloat(node, kernel, kernel);
}

}  // namespace midge
