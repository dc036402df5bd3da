#include "ops/scalar/rules.h"

#include "kernels/scalar/conv.h"
#include "kernels/scalar/dense.h"
#include "kernels/scalar/depthwise.h"
#include "kernels/scalar/finish.h"
#include "ops/matrix/layer_shape.h"
#include "ops/pace.h"
#include "ops/spatial/depthwise_integer.h"

namespace midge::scalar {
namespace {

#if defined(__GNUC__)
using Word = uint32_t __attribute__((may_alias));
#else
using Word = uint32_t;
#endif

// A filter and a bias that set-up can read.
struct KnownFilter {
  // Null weights if they are not.
  static KnownFilter Of(const Node& node, Ref filter, Ref bias);

  [[nodiscard]] MIDGE_INLINE const int8_t* Unit(uint32_t unit) const {
    return weights + unit * (step == 1 ? depth : 1);
  }

  const int8_t* weights;
  const int32_t* bias;
  uint32_t depth;
  uint32_t step;  // From one of a unit's weights to the next.
};

KnownFilter KnownFilter::Of(const Node& node, Ref filter, Ref bias) {
  if (SpaceOf(filter) != kModelSpace) return {};
  if (bias != Ref::kAbsent && SpaceOf(bias) != kModelSpace) return {};
  return {node.data<int8_t>(node.input(1)),
          bias != Ref::kAbsent ? node.data<int32_t>(node.input(2)) : nullptr, 0, 1};
}

// A word at a time, because set-up asks this of every filter.
bool HasLeastWeight(const int8_t* weights, uint32_t count) {
  constexpr uint32_t kSigns = 0x80808080;
  for (; count % 4 != 0; --count) {
    if (weights[count - 1] == INT8_MIN) return true;
  }
  uint32_t found = 0;
  for (const int8_t* const end = weights + count; weights != end; weights += 4) {
    const uint32_t word = *reinterpret_cast<const Word*>(weights);
    found |= word & ~((word & ~kSigns) + ~kSigns);
  }
  return (found & kSigns) != 0;
}

// Whether no pair that MultiplyPanel takes is of -128 twice. Converters never write -128.
bool PairsFit(const KnownFilter& filter, uint32_t units) {
  if (!HasLeastWeight(filter.weights, units * filter.depth)) return true;
  const uint32_t step = filter.step;
  const uint32_t end = filter.depth * step;
  for (uint32_t unit = 0; unit < units; ++unit) {
    const int8_t* const weights = filter.Unit(unit);
    for (uint32_t index = filter.depth % 2 * step; index < end; index += 2 * step) {
      if (weights[index] == INT8_MIN && weights[index + step] == INT8_MIN) return false;
    }
  }
  return true;
}

MIDGE_NOINLINE Ref NewFactors(Node& node, const OutputScales& scales, uint32_t count) {
  Ref ref = Ref::kAbsent;
  auto* factors = node.NewTable<Factor>(count, ref);
  for (uint32_t unit = 0; factors != nullptr && unit < count; ++unit) {
    factors[unit] = FactorOf(scales[unit]);
  }
  return ref;
}

MIDGE_NOINLINE Ref NewFoldedBias(Node& node, const KnownFilter& filter,
                                 const ConvInt8Params& params) {
  const uint32_t units = params.shape.output_channels;
  const uint32_t step = filter.step;
  const uint32_t end = filter.depth * step;
  Ref ref = Ref::kAbsent;
  auto* folded = node.NewTable<int32_t>(units, ref);
  for (uint32_t unit = 0; folded != nullptr && unit < units; ++unit) {
    const int8_t* const weights = filter.Unit(unit);
    int32_t sum = 0;
    uint32_t index = 0;
    do {
      sum += weights[index];
    } while ((index += step) != end);
    folded[unit] = WrappingSub(filter.bias != nullptr ? filter.bias[unit] : 0,
                               WrappingMul(sum, params.levels.input_zero_point));
  }
  return ref;
}

// A copy with each unit's weights side by side.
MIDGE_NOINLINE Ref NewTransposed(Node& node, const KnownFilter& filter, uint32_t units) {
  Ref ref = Ref::kAbsent;
  auto* copy = node.NewTable<int8_t>(units * filter.depth, ref);
  for (uint32_t unit = 0; copy != nullptr && unit < units; ++unit) {
    for (uint32_t index = 0; index < filter.depth; ++index) {
      *copy++ = filter.Unit(unit)[index * filter.step];
    }
  }
  return ref;
}

MIDGE_INLINE uint32_t RowBytes(const ConvShape& shape) {
  return static_cast<uint32_t>(shape.window.x.taps) * (shape.input_channels / shape.groups);
}

MIDGE_INLINE uint32_t DepthOf(const ConvShape& shape) {
  return static_cast<uint32_t>(shape.window.y.taps) * RowBytes(shape);
}

// Panels take little more than half of the time, but need nine bytes of scratch for each weight of
// a unit. A layer gets them if overlapping its output with its input pays for that, or if it is
// heavy and the model does not ask for the least RAM.
bool SuitsPanels(const Node& node, const KnownFilter& filter, const ConvShape& shape,
                 uint32_t inputs, uint32_t outputs) {
  constexpr uint32_t kMaxDepth = 4096;
  constexpr uint32_t kSpareBytes = 512;
  constexpr uint32_t kHeavyProducts = 65536;
  const uint32_t units = shape.output_channels;
  if (filter.weights == nullptr || shape.groups != 1 || filter.depth > kMaxDepth) return false;
  const bool paid =
      ConvScratchBytes(filter.depth, RowBytes(shape)) <= Min(inputs, outputs) + kSpareBytes;
  const bool heavy = outputs >= kHeavyProducts / filter.depth && node.target().goal != Goal::kRam;
  return outputs >= 3 * units && (paid || heavy) && PairsFit(filter, units);
}

// What a convolution and a depthwise one have in common.
struct Convolution {
  const Tensor& input;
  const Tensor& output;
  const OutputScales& scales;
  const ConvInt8Params& params;
};

MIDGE_INLINE void Overlap(Node& node, const Convolution& layer, uint32_t spare_bytes) {
  const ConvShape& shape = layer.params.shape;
  node.AllowOverlap(
      layer.output, layer.input,
      WindowLead(shape.window, layer.input.dim(0), shape.input_channels, shape.output_channels) +
          spare_bytes);
}

MIDGE_INLINE Packing Emit(Node& node, NamedKernel kernel, const Convolution& layer, Ref filter,
                          Ref bias, uint32_t scratch_bytes, Ref pixel_count = Ref::kAbsent) {
  const Ref factors = NewFactors(node, layer.scales, layer.params.shape.output_channels);
  return PackingOf(node.Emit(kernel, layer.params, layer.input, layer.output, filter, bias, factors,
                             node.Scratch(scratch_bytes), pixel_count));
}

// Sets the step's range, and returns the table that holds its count of pixels.
MIDGE_NOINLINE Ref DeclarePanels(Node& node, const Convolution& layer) {
  const ConvShape& shape = layer.params.shape;
  const uint32_t pixels = layer.output.count / shape.output_channels;
  node.SetRange(PanelCount(pixels) * shape.output_channels,
                CyclesOf(kPanelPixels, DepthOf(shape), Pace::kScalarPanels), 2);
  Ref ref = Ref::kAbsent;
  if (auto* table = node.NewTable<uint32_t>(1, ref)) *table = pixels;
  return ref;
}

MIDGE_INLINE Packing EmitPanels(Node& node, const Convolution& layer, const KnownFilter& known,
                                Ref filter) {
  const Ref bias = NewFoldedBias(node, known, layer.params);
  const Ref pixel_count = DeclarePanels(node, layer);
  return Emit(node, MIDGE_KERNEL(scalar::ConvInt8), layer, filter, bias,
              ConvScratchBytes(known.depth, RowBytes(layer.params.shape)), pixel_count);
}

// A dense layer of several rows is a convolution over one row of pixels.
MIDGE_NOINLINE Packing OfferRows(Node& node, const Int8Layer& layer,
                                 const DenseInt8Params& params) {
  const auto [depth, units] = params.shape;
  const auto rows = static_cast<int32_t>(layer.output.count / units);
  const ConvInt8Params conv = {{{{1, 1, 1, 1, 1, 0}, {rows, rows, 1, 1, 1, 0}}, depth, units, 1},
                               params.levels};
  KnownFilter known = KnownFilter::Of(node, layer.filter, layer.bias);
  known.depth = depth;
  if (!SuitsPanels(node, known, conv.shape, layer.input.count, layer.output.count)) {
    return Packing::kDeclined;
  }
  node.CountMacs(uint64_t{layer.output.count} * depth);
  node.AllowOverlap(layer.output, layer.input, RowsLead(params.shape, layer.output.count / units));
  return EmitPanels(node, {layer.input, layer.output, layer.scales, conv}, known, layer.filter);
}

}  // namespace

Packing Rules::Offer(Node& node, const Int8Layer& layer, const ConvInt8Params& params) {
  if (!layer.scales.FitFastScales()) return Packing::kDeclined;
  const ConvShape& shape = params.shape;
  const Convolution conv = {layer.input, layer.output, layer.scales, params};
  KnownFilter known = KnownFilter::Of(node, layer.filter, layer.bias);
  known.depth = DepthOf(shape);
  node.CountMacs(uint64_t{layer.output.count} * known.depth);
  Overlap(node, conv, shape.groups == 1 ? 0 : shape.output_channels);
  if (SuitsPanels(node, known, shape, layer.input.count, layer.output.count)) {
    return EmitPanels(node, conv, known, layer.filter);
  }
  node.SetRange(layer.output.count / shape.output_channels,
                CyclesOf(shape.output_channels, known.depth, Pace::kScalar));
  return Emit(node, MIDGE_KERNEL(scalar::ConvInt8ByPixel), conv, layer.filter, layer.bias,
              known.depth);
}

Packing Rules::Offer(Node& node, const Int8Layer& layer, const DenseInt8Params& params) {
  if (params.filter_zero_point != 0 || !layer.scales.FitFastScales()) return Packing::kDeclined;
  // Firmware whose only layers are dense should not link the convolution's kernel in vain.
  const Packing packing =
      node.target().compiled ? OfferRows(node, layer, params) : Packing::kDeclined;
  if (packing != Packing::kDeclined) return packing;

  const auto& [depth, units] = params.shape;
  node.CountMacs(uint64_t{layer.output.count} * depth);
  node.SetRange(layer.output.count, CyclesOf(1, depth, Pace::kScalar));
  node.AllowOverlap(layer.output, layer.input,
                    RowsLead(params.shape, layer.output.count / units) + units);
  const Ref factors = NewFactors(node, layer.scales, params.scale_step != 0 ? units : 1);
  return PackingOf(node.Emit(MIDGE_KERNEL(scalar::DenseInt8), params, layer.input, layer.output,
                             layer.filter, layer.bias, factors));
}

Packing Rules::Offer(Node& node, const IntegerDepthwise& layer) {
  constexpr uint32_t kMaxTaps = 1024;
  const DepthwiseShape& shape = layer.params.shape;
  const DepthwiseLevels& levels = layer.params.levels;
  const uint32_t units = shape.output_channels;
  const auto taps = static_cast<uint32_t>(shape.window.y.taps * shape.window.x.taps);
  if (taps > kMaxTaps || !layer.scales.FitFastScales()) return Packing::kDeclined;
  const ConvInt8Params params = {
      {shape.window, shape.input_channels, units, shape.input_channels},
      {static_cast<int8_t>(levels.input_zero_point), static_cast<int8_t>(levels.output_zero_point),
       static_cast<int8_t>(levels.min), static_cast<int8_t>(levels.max)}};
  const Convolution conv = {layer.input, layer.output, layer.scales, params};

  // With one input channel, it is a convolution whose filter is transposed.
  KnownFilter known = KnownFilter::Of(node, layer.filter, layer.bias);
  known.depth = taps;
  known.step = units;
  if (SuitsPanels(node, known, params.shape, layer.input.count, layer.output.count)) {
    Overlap(node, conv, 0);
    return EmitPanels(node, conv, known, NewTransposed(node, known, units));
  }
  Overlap(node, conv, units);
  return Emit(node, MIDGE_KERNEL(scalar::DepthwiseInt8), conv, layer.filter, layer.bias,
              DepthwiseScratchBytes(taps));
}

}  // namespace midge::scalar
