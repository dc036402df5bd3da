// DEPTHWISE_CONV_2D on int8, uint8 and int16: the quantisation, and the choice of kernel.
#include "ops/spatial/depthwise_integer.h"

#include <stddef.h>

#include "kernels/dsp/depthwise_by_pixel.h"
#include "kernels/portable/depthwise.h"
#include "ops/isa_rules.h"
#include "ops/quantization.h"
#include "ops/spatial/depthwise_tiling.h"
#include "ops/tuning.h"

namespace midge {
namespace {

// RequantizeWide shifts right by at least one bit.
constexpr int32_t kMaxWideShift = 14;

MIDGE_NOINLINE bool ReadLevels(Node& node, IntegerDepthwise& layer) {
  const Tensor filter = node.input(1);
  Range<int32_t> range;
  MIDGE_TRY(layer.scales.ReadEnds(node, layer.input, layer.output));
  MIDGE_TRY(layer.scales.ReadFilter(node, filter, kDepthwiseChannelAxis));
  MIDGE_TRY(ActivationRange(node, kDepthwiseActivationField, layer.output, range));
  const uint8_t flip = filter.type == Type::kUint8 ? 0 : 0x80;
  layer.params.levels = {static_cast<int16_t>(layer.input.zero_point),
                         static_cast<int16_t>(layer.output.zero_point),
                         static_cast<int16_t>(range.min),
                         static_cast<int16_t>(range.max),
                         flip,
                         static_cast<uint8_t>(flip != 0 ? flip : filter.zero_point),
                         sizeof(int32_t),
                         0};
  return true;
}

MIDGE_INLINE bool Check(Node& node, IntegerDepthwise& layer) {
  return CheckDepthwise(node, layer, layer.params.shape) && ReadLevels(node, layer) &&
         ProduceDepthwise(node, layer, layer.params.shape);
}

MIDGE_INLINE bool EmitPixelwise(Node& node, NamedKernel kernel, const IntegerDepthwise& layer,
                                Ref scales) {
  AllowDepthwiseOverlap(node, layer, layer.params.shape, layer.params.shape.output_channels);
  return EmitDepthwiseStep(node, kernel, layer, scales);
}

MIDGE_INLINE bool EmitPortable(Node& node, NamedKernel kernel, const IntegerDepthwise& layer) {
  return EmitPixelwise(node, kernel, layer,
                       layer.scales.NewTable(node, layer.params.shape.output_channels));
}

MIDGE_NOINLINE Ref NewCompactScales(Node& node, const IntegerDepthwise& layer) {
  const uint32_t channels = layer.params.shape.output_channels;
  Ref ref = Ref::kAbsent;
  auto* fractions = node.NewTable<int32_t>((channels * dsp::kCompactScaleBytes + 3) / 4, ref);
  if (fractions == nullptr) return ref;
  auto* powers = reinterpret_cast<uint8_t*>(fractions + channels);
  fractions[channels + (channels - 1) / 4] = 0;
  for (uint32_t channel = 0; channel < channels; ++channel) {
    const Scale scale = layer.scales[channel];
    fractions[channel] = WrappingShiftLeft(scale.multiplier, 1);
    powers[channel] = dsp::CompactPower(scale);
  }
  return ref;
}

MIDGE_NOINLINE bool AllNudgesAreExact(const IntegerDepthwise& layer) {
  for (uint32_t channel = 0; channel < layer.params.shape.output_channels; ++channel) {
    const Scale scale = layer.scales[channel];
    if (!dsp::NudgeIsExact(scale.multiplier, scale.shift)) return false;
  }
  return true;
}

// ChooseTiling, for int8 or uint8.
MIDGE_INLINE uint32_t ChooseByteTiling(const Node& node, IntegerDepthwise& layer) {
  DepthwiseLevels& levels = layer.params.levels;
  const bool negatives_clamp = levels.min >= levels.output_zero_point;
  const uint8_t max_3x3_stride = negatives_clamp || AllNudgesAreExact(layer) ? 2 : 0;
  const uint32_t cost =
      ChooseTiling({sizeof(int8_t), max_3x3_stride, node.target().goal, false}, layer.params);
  levels.nudge = cost != kUnusableTiling && Is3x3(layer.params.tiling) && !negatives_clamp;
  return cost;
}

// `unpacked` stands in for the model's filter, unless it is absent.
bool PrepareInt8(Node& node, Ref unpacked) {
  IntegerDepthwise layer(node);
  layer.filter = unpacked;
  MIDGE_TRY(Check(node, layer));
  MIDGE_OFFER(node, layer);
  if (node.target().has_dsp() && layer.scales.FitFastScales()) {
    const Packing packing = PackDepthwise(node, layer);
    if (packing != Packing::kDeclined) return packing == Packing::kEmitted;
    if (ChooseByteTiling(node, layer) < ByPixelCost(layer.params.shape)) {
      return EmitTiledDepthwise(node,
                                Is3x3(layer.params.tiling) ? MIDGE_KERNEL(dsp::Depthwise3x3Int8)
                                                           : MIDGE_KERNEL(dsp::DepthwiseInt8),
                                layer, NewCompactScales(node, layer));
    }
    if (HasFourLanes(layer.params.shape)) {
      return EmitPixelwise(node, MIDGE_KERNEL(dsp::DepthwiseByPixelInt8), layer,
                           layer.scales.NewFastTable(node, layer.params.shape.output_channels));
    }
  }
  return EmitPortable(node, MIDGE_KERNEL(portable::DepthwiseInt8), layer);
}

MIDGE_NOINLINE bool HasWideBias(const Node& node) { return node.input(2).type == Type::kInt64; }

// Absent after a failure.
MIDGE_NOINLINE Ref UnpackedFilter(Node& node) {
  Tensor filter = node.input(1);
  return UnpackInt4Filter(node, filter) ? filter.ref : Ref::kAbsent;
}

}  // namespace

void ReserveTiles(Node& node, IntegerDepthwise& layer) {
  const DepthwiseShape& shape = layer.params.shape;
  const dsp::DepthwiseTiling& tiling = layer.params.tiling;
  const auto& [y, x] = shape.window;
  // The products, widening the inputs, and staging the filter.
  const uint32_t channel_cycles =
      static_cast<uint32_t>(tiling.rows * tiling.columns *
                            (2 * y.taps * x.taps + 6 * y.stride * x.stride)) +
      220;
  node.SetRange(layer.input.dim(0) * dsp::TilesAlong(y, tiling.rows) *
                    dsp::TilesAlong(x, tiling.columns) * dsp::PartsOfTile(layer.params),
                channel_cycles * dsp::PartChannels(layer.params));
  layer.scratch = node.Scratch(tiling.scratch_bytes);
  if (!TilesMayOverlap(shape)) return;
  // The kernel may write up to a pixel past a tile, which must be inside one of the buffers.
  const bool grows = layer.output.count > layer.input.count;
  // The int16 kernels may pass the layer on to the portable one.
  const bool pixelwise = layer.input.type == Type::kInt16;
  AllowDepthwiseOverlap(node, layer, shape, grows || pixelwise ? shape.output_channels : 0);
}

bool EmitDepthwiseStep(Node& node, NamedKernel kernel, const IntegerDepthwise& layer, Ref scales) {
  static_assert(offsetof(dsp::TiledDepthwiseParams, tiling) == sizeof(DepthwiseIntegerParams));
  const Ref operands[] = {layer.input, layer.output, layer.filter,
                          layer.bias,  scales,       layer.scratch};
  constexpr Node::StepSize kTiled = {sizeof layer.params, matrix_operand::kScratch + 1};
  constexpr Node::StepSize kPlain = {sizeof(DepthwiseIntegerParams), matrix_operand::kScratch};
  return node.EmitStep(kernel, &layer.params, operands,
                       layer.scratch != Ref::kAbsent ? kTiled : kPlain);
}

bool PrepareDepthwiseInt8(Node& node) { return PrepareInt8(node, Ref::kAbsent); }

bool PrepareDepthwiseInt4(Node& node) {
  const Ref filter = UnpackedFilter(node);
  return filter != Ref::kAbsent && PrepareInt8(node, filter);
}

bool PrepareDepthwiseUint8(Node& node) {
  IntegerDepthwise layer(node);
  MIDGE_TRY(Check(node, layer));
  layer.scales.RoundAsDense();
  if (HasDspExtras(node) && layer.scales.FitFastScales() &&
      ChooseByteTiling(node, layer) < PortableCost(layer.params.shape)) {
    DepthwiseLevels& levels = layer.params.levels;
    levels.output_zero_point = static_cast<int16_t>(levels.output_zero_point + INT8_MIN);
    levels.min = static_cast<int16_t>(levels.min + INT8_MIN);
    levels.max = static_cast<int16_t>(levels.max + INT8_MIN);
    return EmitTiledDepthwise(node,
                              Is3x3(layer.params.tiling) ? MIDGE_KERNEL(dsp::Depthwise3x3Uint8)
                                                         : MIDGE_KERNEL(dsp::DepthwiseUint8),
                              layer, NewCompactScales(node, layer));
  }
  return EmitPortable(node, MIDGE_KERNEL(portable::DepthwiseUint8), layer);
}

bool PrepareDepthwiseInt16(Node& node) {
  const bool wide_bias = HasWideBias(node);
  IntegerDepthwise layer(node);
  MIDGE_TRY(Check(node, layer));
  if (wide_bias) layer.params.levels.bias_bytes = sizeof(int64_t);
  const int32_t shift = layer.scales.Largest().shift;
  if (shift > kMaxWideShift) {
    return node.Fail(Reason::kScaleRatio, layer.output, kMaxWideShift, shift);
  }
  // TFLM ignores the zero points of this form.
  layer.params.levels.input_zero_point = 0;
  MIDGE_OFFER(node, layer, Twin<portable::DepthwiseInt16>{});

  if (HasDspExtras(node) && shift <= dsp::kMaxInt16Shift &&
      TapsOf(layer.params.shape) <= dsp::kMaxInt16Taps &&
      ChooseTiling({sizeof(int16_t), 1, node.target().goal, false}, layer.params) <
          PortableCost(layer.params.shape)) {
    return EmitTiledDepthwise(node,
                              Is3x3(layer.params.tiling) ? MIDGE_KERNEL(dsp::Depthwise3x3Int16)
                                                         : MIDGE_KERNEL(dsp::DepthwiseInt16),
                              layer,
                              layer.scales.NewTable(node, layer.params.shape.output_channels));
  }
  return EmitPortable(node, MIDGE_KERNEL(portable::DepthwiseInt16), layer);
}

}  // namespace midge
