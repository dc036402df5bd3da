#include "ops/helium/products.h"

#include "kernels/helium/assembly.h"
#include "kernels/helium/dense_int8.h"
#include "kernels/helium/pair_product.h"
#include "kernels/helium/product.h"
#include "kernels/helium/row_product.h"
#include "ops/helium/tables.h"
#include "ops/matrix/int8_layer.h"
#include "ops/matrix/layer_shape.h"
#include "ops/pace.h"
#include "ops/wide/contraction.h"

namespace midge::helium {
namespace {

struct Product {
  [[nodiscard]] uint32_t rows() const { return output.count / params.units; }
  [[nodiscard]] bool gathers() const { return window != Ref::kAbsent; }

  const Tensor& input;
  const Tensor& output;
  Weights weights;
  // As WindowLead gives it; or ContractionDraft::kNoOverlap.
  uint32_t lead;
  ProductParams params;
  Ref window = Ref::kAbsent;
};

// Gathering many short rows at once spreads its overhead.
uint8_t ChooseTile(uint32_t rows, uint32_t row_bytes, uint32_t rows_at_once) {
  constexpr uint32_t kTileBytes = 640;
  constexpr uint32_t kMaxTile = 16;
  const uint32_t tile = Clamp(kTileBytes / row_bytes, rows_at_once, kMaxTile);
  return static_cast<uint8_t>(Min(tile - tile % rows_at_once, rows));
}

// The kernel writes `rows_at_once` rows while it reads them.
Packing Emit(Node& node, NamedKernel kernel, Product& product, uint32_t rows_at_once, Ref scales) {
  ProductParams& params = product.params;
  const uint32_t element_bytes = product.input.element_bytes();
  Ref scratch = Ref::kAbsent;
  if (product.gathers()) {
    params.tile = ChooseTile(product.rows(), params.depth * element_bytes, rows_at_once);
    scratch = node.Scratch(params.tile * params.depth * element_bytes);
  }
  if (product.lead != ContractionDraft::kNoOverlap) {
    const uint32_t early_rows = product.gathers() ? 0 : Min(rows_at_once, product.rows());
    node.AllowOverlap(product.output, product.input,
                      product.lead + early_rows * params.units * element_bytes);
  }
  node.CountMacs(uint64_t{product.output.count} * params.depth);
  return PackingOf(node.Emit(kernel, params, product.input, product.output, product.weights.filter,
                             product.weights.bias, scales, product.window, scratch));
}

BlockParams BlockParamsOf(const Product& product, uint32_t bias_words) {
  const ProductParams& params = product.params;
  return {params.depth, params.units, params.input_zero_point,
          static_cast<uint8_t>(product.weights.bias != Ref::kAbsent ? bias_words : 0),
          params.per_channel};
}

// Blocks take twelve bytes a unit, which a few rows do not repay.
bool SuitsPairs(const DenseShape& shape, uint32_t rows) {
  return shape.depth >= kMinPairDepth && shape.units >= 4 && rows >= 4;
}

MIDGE_INLINE Packing EmitPairs(Node& node, NamedKernel kernel, Product& product,
                               UnitScales scales) {
  const BlockParams params = BlockParamsOf(product, scales.wide_sums ? 2 : 1);
  product.weights.bias = NewProductBlocks(node, params, product.weights, scales);
  node.SetRange(
      product.rows(),
      CyclesOf(params.units, params.depth, scales.wide_sums ? Pace::kHeliumWide : Pace::kHelium),
      2);
  return Emit(node, kernel, product, 2, Ref::kAbsent);
}

Packing EmitRows(Node& node, NamedKernel kernel, Product& product, Ref scales) {
  const bool one_row = product.rows() == 1 && !product.gathers();
  product.params.one_row = one_row;
  const ProductParams& params = product.params;
  const uint32_t row_cycles = CyclesOf(params.units, params.depth, Pace::kHeliumWide);
  const uint32_t blocks = ProductBlockCount(params.units);
  node.SetRange(one_row ? blocks : product.rows(), one_row ? row_cycles / blocks : row_cycles);
  return Emit(node, kernel, product, 1, scales);
}

bool TakesInt8(const Int8Layer& layer) {
  return !layer.input.constant() && layer.scales.FitFastScales();
}

Product ProductOf(const Int8Layer& layer, DenseShape shape, Int8Levels levels, uint32_t lead) {
  return {layer.input,
          layer.output,
          {layer.filter, layer.bias},
          lead,
          {shape.depth,
           shape.units,
           0,
           {levels.min},
           {levels.max},
           levels.output_zero_point,
           levels.input_zero_point,
           0,
           layer.scales.per_channel(),
           0,
           {}}};
}

MIDGE_INLINE Packing EmitInt8Pairs(Node& node, Product& product, const OutputScales& scales) {
  const bool rectified = product.params.min.integer >= product.params.output_zero_point;
  return EmitPairs(
      node, rectified ? MIDGE_KERNEL(helium::PairsRectifiedInt8) : MIDGE_KERNEL(helium::PairsInt8),
      product, {scales, false});
}

// Moves the input's zero point into the biases, which halves the dense kernel's multiplies.
void FoldZeroPoint(Node& node, Product& product) {
  ProductParams& params = product.params;
  const auto* filter = node.data<int8_t>(node.input(1));
  const auto* bias = node.data<int32_t>(node.input(2));
  auto* table = node.NewTable<int32_t>(params.units, product.weights.bias);
  for (uint32_t unit = 0; table != nullptr && unit < params.units; ++unit) {
    const int32_t sum = SumOfBytes(filter + unit * params.depth, params.depth);
    table[unit] =
        WrappingSub(bias != nullptr ? bias[unit] : 0, WrappingMul(sum, params.input_zero_point));
  }
  params.input_zero_point = 0;
}

Packing EmitInt8Dense(Node& node, Product& product, const OutputScales& scales) {
  const ProductParams& params = product.params;
  if (params.units < 4) return Packing::kDeclined;
  if (node.target().compiled && params.input_zero_point != 0 && product.weights.Known(node)) {
    FoldZeroPoint(node, product);
  }
  const uint32_t count = params.per_channel != 0 ? params.units : kSharedScaleCopies;
  node.SetRange(product.rows() * ProductBlockCount(params.units),
                CyclesOf(1, params.depth, Pace::kDsp));
  return Emit(node, MIDGE_KERNEL(helium::DenseInt8), product, 1,
              NewCompactScales(node, {scales, false}, count));
}

bool TakesWide(const ContractionDraft& draft) {
  const Pairing pairing = draft.params.pairing;
  return !draft.layer.input.constant() && draft.params.groups == 1 &&
         (pairing == Pairing::kRows || pairing == Pairing::kWindow);
}

Product ProductOf(const ContractionDraft& draft) {
  const auto& [input, filter, bias, output] = draft.layer;
  const ContractionParams& params = draft.params;
  Product product = {input, output, {filter, bias}, draft.lead, {}};
  product.params.depth = params.filter_row;
  product.params.units = params.channels;
  product.params.pixel_bytes = params.depth * params.output_bytes;
  if (params.pairing == Pairing::kWindow) product.window = draft.geometry;
  return product;
}

}  // namespace

Packing OfferConv(Node& node, const Int8Layer& layer, const ConvInt8Params& params) {
  const ConvShape& shape = params.shape;
  if (shape.groups != 1 || !TakesInt8(layer)) return Packing::kDeclined;
  const auto taps = static_cast<uint32_t>(shape.window.y.taps * shape.window.x.taps);
  const DenseShape dense = {taps * shape.input_channels, shape.output_channels};
  const uint32_t rows = layer.output.count / dense.units;
  Product product = ProductOf(layer, dense, params.levels, RowsLead(dense, rows));
  if (IsDense(shape)) {
    return SuitsPairs(dense, rows) ? EmitInt8Pairs(node, product, layer.scales)
                                   : EmitInt8Dense(node, product, layer.scales);
  }
  // Only the pairs gather, so they take even a few rows.
  if (!SuitsPairs(dense, UINT32_MAX)) return Packing::kDeclined;
  product.lead = WindowLead(shape.window, layer.input.dim(0), shape.input_channels, dense.units);
  product.params.pixel_bytes = shape.input_channels;
  if (auto* table = node.NewTable<Window>(1, product.window)) *table = shape.window;
  return EmitInt8Pairs(node, product, layer.scales);
}

Packing OfferDense(Node& node, const Int8Layer& layer, const DenseInt8Params& params) {
  if (params.filter_zero_point != 0 || !TakesInt8(layer)) return Packing::kDeclined;
  const uint32_t rows = layer.output.count / params.shape.units;
  Product product = ProductOf(layer, params.shape, params.levels, RowsLead(params.shape, rows));
  // An interpreter whose only layers are dense links one kernel, and needs no scratch.
  return node.target().compiled && SuitsPairs(params.shape, rows)
             ? EmitInt8Pairs(node, product, layer.scales)
             : EmitInt8Dense(node, product, layer.scales);
}

Packing OfferFloat32(Node& node, const ContractionDraft& draft) {
  if (!TakesWide(draft)) return Packing::kDeclined;
  Product product = ProductOf(draft);
  product.params.min.real = draft.params.min.real;
  product.params.max.real = draft.params.max.real;
  return EmitRows(node, MIDGE_KERNEL(helium::RowsFloat32), product, Ref::kAbsent);
}

Packing OfferInt16x8(Node& node, const ContractionDraft& draft, const OutputScales& scales) {
  const ContractionParams& drafted = draft.params;
  if (!TakesWide(draft) || drafted.input_zero_point != 0 || drafted.filter_zero_point != 0) {
    return Packing::kDeclined;
  }
  Product product = ProductOf(draft);
  ProductParams& params = product.params;
  params.min.integer = drafted.min.integer;
  params.max.integer = drafted.max.integer;
  params.output_zero_point = drafted.output_zero_point;
  params.per_channel = drafted.scale_step;
  const bool pairs =
      SuitsPairs({params.depth, params.units}, product.rows()) && scales.FitFastScales();
  if (drafted.sums == Sums::kNarrow) {
    if (!pairs) return Packing::kDeclined;
    return EmitPairs(node, MIDGE_KERNEL(helium::PairsNarrowInt16), product, {scales, false});
  }
  const BlockParams blocks = BlockParamsOf(product, 2);
  if (params.units >= 4 && scales.FitFastScales() &&
      SumsFit(node, product.weights, blocks, params.depth, 1)) {
    const UnitScales narrowed =
        NarrowBias(node, scales, params.output_zero_point, product.weights.bias);
    if (pairs) return EmitPairs(node, MIDGE_KERNEL(helium::PairsWideInt16), product, narrowed);
    return EmitRows(node, MIDGE_KERNEL(helium::RowsSmallInt16), product,
                    NewCompactScales(node, narrowed, blocks.scale_count()));
  }
  return EmitRows(node, MIDGE_KERNEL(helium::RowsInt16), product,
                  scales.NewTable(node, params.per_channel != 0 ? params.units : 1));
}

}  // namespace midge::helium
