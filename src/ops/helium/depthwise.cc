#include "ops/helium/depthwise.h"

#include "kernels/helium/depthwise_int8.h"
#include "kernels/helium/depthwise_wide.h"
#include "kernels/helium/pair_product.h"
#include "kernels/portable/swap_matrix_axes.h"
#include "ops/helium/products.h"
#include "ops/helium/tables.h"
#include "ops/matrix/int8_layer.h"
#include "ops/pace.h"
#include "ops/spatial/depthwise_integer.h"

namespace midge::helium {
namespace {

bool Takes(const IntegerDepthwise& layer) {
  const DepthwiseShape& shape = layer.params.shape;
  return !layer.input.constant() && shape.input_channels == shape.output_channels &&
         layer.scales.FitFastScales();
}

BlockParams BlockParamsOf(const IntegerDepthwise& layer) {
  const DepthwiseShape& shape = layer.params.shape;
  return {static_cast<uint32_t>(shape.window.y.taps * shape.window.x.taps), shape.output_channels,
          layer.params.levels.input_zero_point, layer.bias != Ref::kAbsent,
          layer.scales.per_channel()};
}

// Converters never write -128, so this is nearly always true.
bool PairsOfTapsFit(const Node& node, Weights weights, const BlockParams& params) {
  const Tensor filter = node.input(1);
  if (filter.type == Type::kInt4) return true;
  if (!filter.constant() || filter.ref != weights.filter) return false;
  const auto* values = node.data<int8_t>(filter);
  for (uint32_t tap = 1; tap + 1 < params.depth; tap += 2) {
    const int8_t* row = values + tap * params.units;
    for (uint32_t channel = 0; channel < params.units; ++channel) {
      if (row[channel] == INT8_MIN && row[params.units + channel] == INT8_MIN) return false;
    }
  }
  return true;
}

uint32_t PaddedPixels(const WindowAxis& x, uint32_t channels) {
  constexpr uint32_t kPaddingBytes = 256;
  const uint32_t pixels = kPaddingBytes / channels / static_cast<uint32_t>(x.stride);
  return Clamp<uint32_t>(pixels, 1, static_cast<uint32_t>(x.output));
}

Int8Levels LevelsOf(const IntegerDepthwise& layer) {
  const DepthwiseLevels& levels = layer.params.levels;
  return {static_cast<int8_t>(levels.input_zero_point),
          static_cast<int8_t>(levels.output_zero_point), static_cast<int8_t>(levels.min),
          static_cast<int8_t>(levels.max)};
}

// With one input channel, the layer is a convolution whose filter is stored transposed.
MIDGE_NOINLINE Packing OfferAsConv(Node& node, const IntegerDepthwise& layer) {
  const BlockParams blocks = BlockParamsOf(layer);
  if (layer.input.constant() || !layer.scales.FitFastScales() || blocks.units < 4 ||
      blocks.depth < kMinPairDepth) {
    return Packing::kDeclined;
  }
  const Ref filter = node.Scratch(blocks.depth * blocks.units);
  node.SetRange(1);
  node.CountMacs(0);
  if (!node.Emit(MIDGE_KERNEL(portable::SwapMatrixAxes),
                 portable::SwapMatrixAxesParams{1, blocks.depth, blocks.units, 1}, layer.filter,
                 filter)) {
    return Packing::kFailed;
  }
  return OfferConv(node, {layer.input, layer.output, filter, layer.bias, layer.scales},
                   {{layer.params.shape.window, 1, blocks.units, 1}, LevelsOf(layer)});
}

MIDGE_NOINLINE Packing OfferByLanes(Node& node, const IntegerDepthwise& layer) {
  const DepthwiseShape& shape = layer.params.shape;
  const DepthwiseLevels& levels = layer.params.levels;
  const BlockParams blocks = BlockParamsOf(layer);
  const Weights weights = {layer.filter, layer.bias};
  // The size of the blocks must not overflow.
  constexpr uint32_t kMaxChannels = 1 << 20;
  if (!Takes(layer) || blocks.units % 4 != 0 || blocks.units > kMaxChannels ||
      blocks.depth > kMaxDepthwiseTaps || !PairsOfTapsFit(node, weights, blocks)) {
    return Packing::kDeclined;
  }
  const DepthwiseInt8Params params = {shape.window, blocks.units, LevelsOf(layer),
                                      PaddedPixels(shape.window.x, blocks.units)};
  const Ref table = NewDepthwiseBlocks(node, blocks, weights, {layer.scales, false});
  AllowDepthwiseOverlap(node, layer, shape, blocks.units);
  node.SetRange(layer.output.count / blocks.units,
                CyclesOf(blocks.units, blocks.depth, Pace::kHeliumDepthwise));
  node.CountMacs(uint64_t{layer.output.count} * blocks.depth);
  const bool rectified = levels.min >= levels.output_zero_point;
  return PackingOf(node.Emit(rectified ? MIDGE_KERNEL(helium::DepthwiseRectifiedInt8)
                                       : MIDGE_KERNEL(helium::DepthwiseInt8),
                             params, layer.input, layer.output, table,
                             node.Scratch(4 * params.offset_count() + params.padding_bytes())));
}

}  // namespace

// The two are not inlined, so that their frames do not add up on the stack.
Packing OfferDepthwiseInt8(Node& node, const IntegerDepthwise& layer) {
  return layer.params.shape.input_channels == 1 ? OfferAsConv(node, layer)
                                                : OfferByLanes(node, layer);
}

Packing OfferDepthwiseInt16(Node& node, const IntegerDepthwise& layer) {
  const BlockParams blocks = BlockParamsOf(layer);
  if (!Takes(layer) || blocks.units < kMinWideDepthwiseChannels ||
      layer.params.levels.bias_bytes != sizeof(int64_t) ||
      !SumsFit(node, {layer.filter, layer.bias}, blocks, 1, blocks.units)) {
    return Packing::kDeclined;
  }
  AllowDepthwiseOverlap(node, layer, layer.params.shape, blocks.units);
  Ref bias = layer.bias;
  const UnitScales scales = NarrowBias(node, layer.scales, 0, bias);
  const DepthwiseIntegerParams params = {layer.params.shape, layer.params.levels};
  return PackingOf(node.Emit(MIDGE_KERNEL(helium::DepthwiseInt16), params, layer.input,
                             layer.output, layer.filter, bias,
                             NewCompactScales(node, scales, blocks.units)));
}

}  // namespace midge::helium
