// CONV_2D and FULLY_CONNECTED on int8, with int8 or int4 weights: their checks, and the choice of
// kernel.
#include "kernels/dsp/conv_int8.h"
#include "kernels/dsp/dense_int8.h"
#include "kernels/portable/matrix_int8.h"
#include "ops/isa_rules.h"
#include "ops/matrix/layer_shape.h"
#include "ops/matrix/packing.h"
#include "ops/matrix/window.h"
#include "ops/pace.h"

namespace midge {
namespace {

MIDGE_INLINE bool UsesDsp(const Node& node, const Int8Layer& layer) {
  return node.target().has_dsp() && layer.scales.FitFastScales();
}

// The kernels of three pixels at a time are a quarter faster, but need several windows of scratch.
// A layer gets them if overlapping its output with its input pays for that, or if it is heavy.
MIDGE_INLINE bool WorthScratch(const Int8Layer& layer, const DenseShape& shape, uint32_t bytes) {
  constexpr uint32_t kSpareBytes = 256;
  constexpr uint32_t kHeavyProducts = 32768;
  const uint32_t outputs = layer.output.count;
  return outputs >= 3 * shape.units && (bytes <= Min(layer.input.count, outputs) + kSpareBytes ||
                                        outputs >= kHeavyProducts / shape.depth);
}

// One row at a time. Firmware whose only layers are dense then links no other kernel, and they need
// no scratch.
MIDGE_NOINLINE bool EmitDense(Node& node, const Int8Layer& layer, const DenseInt8Params& params) {
  const auto& [depth, units] = params.shape;
  node.CountMacs(uint64_t{layer.output.count} * depth);
  // A compiled model would link the tuned kernel just for a last layer too narrow to be packed.
  const bool trivial = node.target().compiled && layer.output.count < 4 && depth <= 64;
  const bool fast = params.filter_zero_point == 0 && !trivial && UsesDsp(node, layer);
  const Packing packing = fast ? PackDense(node, layer, params) : Packing::kDeclined;
  if (packing != Packing::kDeclined) return packing == Packing::kEmitted;

  node.AllowOverlap(layer.output, layer.input,
                    RowsLead(params.shape, layer.output.count / units) + units);
  node.SetRange(layer.output.count, CyclesOf(1, depth, fast ? Pace::kDsp : Pace::kPortable));
  const uint32_t count = layer.scales.per_channel() ? units : 1;
  const Ref scales = layer.scales.NewTable(node, count, fast);
  return node.Emit(fast ? MIDGE_KERNEL(dsp::DenseInt8) : MIDGE_KERNEL(portable::DenseInt8), params,
                   layer.input, layer.output, layer.filter, layer.bias, scales);
}

MIDGE_NOINLINE void SetRangeByThrees(Node& node, uint32_t pixels, uint32_t triples,
                                     const DenseShape& parted) {
  const uint32_t parts = dsp::PartsOf(parted.units);
  const uint32_t cycles = triples != 0
                              ? CyclesOf(3 * parted.units, parted.depth, Pace::kDspByThrees)
                              : CyclesOf(parted.units, parted.depth, Pace::kDsp);
  // A bundle that is split costs more, and in twos fewer are.
  node.SetRange((pixels - 2 * triples) * parts, cycles / parts, 2);
}

MIDGE_INLINE bool SuitsPointwise(const Node& node, const Int8Layer& layer,
                                 const DenseShape& shape) {
  return dsp::CanMultiplyThree(shape.depth, shape.units) &&
         WorthScratch(layer, shape, dsp::ColumnBytes(shape.depth)) && UsesDsp(node, layer);
}

MIDGE_NOINLINE bool EmitPointwise(Node& node, const Int8Layer& layer,
                                  const DenseInt8Params& params) {
  const auto& [depth, units] = params.shape;
  node.CountMacs(uint64_t{layer.output.count} * depth);
  const Packing packing = PackDense(node, layer, params);
  if (packing != Packing::kDeclined) return packing == Packing::kEmitted;

  const uint32_t rows = layer.output.count / units;
  node.AllowOverlap(layer.output, layer.input, RowsLead(params.shape, rows));
  const dsp::ByThrees<DenseInt8Params> by_threes = {params, rows / 3};
  SetRangeByThrees(node, rows, by_threes.triples, params.shape);
  const Ref scales = layer.scales.NewFastTable(node, layer.scales.per_channel() ? units : 2);
  return node.Emit(MIDGE_KERNEL(dsp::PointwiseInt8), by_threes, layer.input, layer.output,
                   layer.filter, layer.bias, scales, node.Scratch(dsp::ColumnBytes(depth)));
}

MIDGE_INLINE uint32_t DepthOf(const ConvShape& shape) {
  return static_cast<uint32_t>(shape.window.y.taps * shape.window.x.taps) *
         (shape.input_channels / shape.groups);
}

MIDGE_NOINLINE bool EmitConv(Node& node, const Int8Layer& layer,
                             dsp::ByThrees<ConvInt8Params>& emitted) {
  const ConvInt8Params& params = emitted.layer;
  const ConvShape& shape = params.shape;
  const uint32_t& units = shape.output_channels;
  node.CountMacs(uint64_t{layer.output.count} * DepthOf(shape));
  const bool fast = UsesDsp(node, layer);
  const Packing packing = fast ? PackConv(node, layer, params) : Packing::kDeclined;
  if (packing != Packing::kDeclined) return packing == Packing::kEmitted;

  // The tuned kernel finishes one group before it reads the next.
  if (!fast || shape.groups == 1) {
    const uint32_t lead = WindowLead(shape.window, layer.input.dim(0), shape.input_channels, units);
    node.AllowOverlap(layer.output, layer.input, lead + (fast ? 0 : units));
  }
  const Ref scales = layer.scales.NewTable(node, units, fast);
  const uint32_t depth = DepthOf(shape);

  const uint32_t bytes = dsp::ConvScratchBytes(depth, units);
  const bool by_threes = units >= 2 * shape.groups && WorthScratch(layer, {depth, units}, bytes);
  const uint32_t pixels = layer.output.count / units;
  emitted.triples = fast && by_threes ? pixels / 3 : 0;
  if (fast) {
    const uint32_t parted = dsp::PartedChannels(shape);
    SetRangeByThrees(node, pixels, emitted.triples, {depth * (units / parted), parted});
  } else {
    node.SetRange(pixels, CyclesOf(units, depth, Pace::kPortable));
  }
  const Ref scratch = fast ? node.Scratch(by_threes ? bytes : depth) : Ref::kAbsent;
  return node.Emit(!fast       ? MIDGE_KERNEL(portable::ConvInt8)
                   : by_threes ? MIDGE_KERNEL(dsp::ConvInt8)
                               : MIDGE_KERNEL(dsp::ConvInt8ByPixel),
                   emitted, layer.input, layer.output, layer.filter, layer.bias, scales, scratch);
}

// Set-up has a small budget of stack, so the filter and the bias are kept only while they are read.

MIDGE_INLINE bool ReadConvFilter(Node& node, Int8Layer& layer, Shape& shape) {
  const Tensor filter = node.input(1);
  if (layer.filter == Ref::kAbsent) layer.filter = filter;
  shape = filter.shape;
  return node.RequireRank(filter, 4) && layer.scales.ReadFilter(node, filter, 0);
}

MIDGE_INLINE bool ReadDenseFilter(Node& node, Int8Layer& layer, DenseInt8Params& params) {
  const Tensor filter = node.input(1);
  if (layer.filter == Ref::kAbsent) layer.filter = filter;
  params.filter_zero_point = static_cast<int16_t>(filter.zero_point);
  return DeriveDenseShape(node, layer.input, filter, params.shape) &&
         layer.scales.ReadFilter(node, filter, 0);
}

MIDGE_INLINE bool ReadBias(Node& node, Int8Layer& layer, uint32_t units) {
  const Tensor bias = node.input(2);
  layer.bias = bias;
  return CheckBias(node, bias, units, Type::kInt32);
}

// `unpacked` stands in for the model's filter, unless it is absent.
MIDGE_NOINLINE bool PrepareConv(Node& node, Ref unpacked) {
  Int8Layer layer(node, unpacked);
  Shape filter;
  MIDGE_TRY(ReadConvFilter(node, layer, filter));
  MIDGE_TRY(ReadBias(node, layer, static_cast<uint32_t>(filter[0])));
  union {
    dsp::ByThrees<ConvInt8Params> conv;
    DenseInt8Params dense;
  } params;
  const ConvShape& shape = params.conv.layer.shape;
  MIDGE_TRY(DeriveConvShape(node, layer.input, filter, params.conv.layer.shape));
  MIDGE_TRY(
      ProduceImage(node, layer.output, layer.input.dim(0), shape.window, shape.output_channels));
  MIDGE_TRY(ReadInt8Levels(node, layer.input, layer.output, kConvActivationField,
                           params.conv.layer.levels));
  MIDGE_TRY(layer.scales.ReadEnds(node, layer.input, layer.output));
  MIDGE_OFFER(node, layer, params.conv.layer);
  // Only the general kernel pads a filter of less than a word.
  if (!IsDense(shape) || DepthOf(shape) < 4) return EmitConv(node, layer, params.conv);

  // TFLM's convolution ignores the filter's zero point.
  const DenseShape dense = {DepthOf(shape), shape.output_channels};
  const Int8Levels levels = params.conv.layer.levels;
  params.dense = {dense, levels, 0, layer.scales.per_channel()};
  return SuitsPointwise(node, layer, params.dense.shape) ? EmitPointwise(node, layer, params.dense)
                                                         : EmitDense(node, layer, params.dense);
}

MIDGE_NOINLINE bool PrepareDense(Node& node, Ref unpacked) {
  Int8Layer layer(node, unpacked);
  DenseInt8Params params;
  MIDGE_TRY(ReadDenseFilter(node, layer, params));
  MIDGE_TRY(ReadBias(node, layer, params.shape.units));
  MIDGE_TRY(ProduceDense(node, layer.input, layer.output, params.shape));
  MIDGE_TRY(ReadInt8Levels(node, layer.input, layer.output, kDenseActivationField, params.levels));
  MIDGE_TRY(layer.scales.ReadEnds(node, layer.input, layer.output));
  layer.scales.RoundAsDense();
  params.scale_step = layer.scales.per_channel();
  MIDGE_OFFER(node, layer, params);
  return EmitDense(node, layer, params);
}

// Absent after a failure.
MIDGE_NOINLINE Ref UnpackedFilter(Node& node) {
  Tensor filter = node.input(1);
  return UnpackInt4Filter(node, filter) ? filter.ref : Ref::kAbsent;
}

}  // namespace

bool PrepareConv2DInt8(Node& node) { return PrepareConv(node, Ref::kAbsent); }

bool PrepareConv2DInt4(Node& node) {
  const Ref filter = UnpackedFilter(node);
  return filter != Ref::kAbsent && PrepareConv(node, filter);
}

bool PrepareFullyConnectedInt8(Node& node) { return PrepareDense(node, Ref::kAbsent); }

bool PrepareFullyConnectedInt4(Node& node) {
  const Ref filter = UnpackedFilter(node);
  return filter != Ref::kAbsent && PrepareDense(node, filter);
}

}  // namespace midge
