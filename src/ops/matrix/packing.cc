#include "ops/matrix/packing.h"

#if defined(MIDGE_HOST_TOOLS)

#include "kernels/dsp/packed_conv.h"
#include "kernels/dsp/packed_dense.h"
#include "ops/matrix/constant_filter.h"
#include "ops/matrix/layer_shape.h"
#include "ops/matrix/window.h"
#include "ops/pace.h"

namespace midge {
namespace {

// Whether a pair of units can share their words, as kernels/dsp/packed_product.h asks.
bool CanMix(const FilterUnit& lower, const FilterUnit& upper, uint32_t depth) {
  constexpr int32_t kLimit = int32_t{1} << 23;
  if (upper.least_sum < -kLimit || upper.greatest_sum >= kLimit) return false;
  for (uint32_t i = 0; i < depth; ++i) {
    if (256 * upper.weight(i) + lower.weight(i) < INT16_MIN) return false;
  }
  return true;
}

// Lowering the power by 1 adds the first product to the numerator of the second rounding. Halves
// apart, that changes a result only where the product exceeds the power, and with a right shift of
// at most 12 such a result is past 256 and saturates. With a shift of 1 the power would overflow.
bool CanTipHalves(Scale scale) { return scale.shift >= -12 && scale.shift <= -2; }

// A filter in the layout of kernels/dsp/packed_product.h.
class PairFilter {
 public:
  PairFilter(const ConstantFilter& filter, uint32_t rows)
      : filter_(filter), rows_(rows), row_bytes_(filter.depth() / rows) {}

  [[nodiscard]] bool Fits() const {
    if (!filter_.known() || filter_.units() < dsp::kBlockUnits) return false;
    for (uint32_t pair = 0; pair < pairs(); ++pair) {
      const uint32_t unit = LowerUnit(pair);
      if (!CanMix(filter_[unit], filter_[unit + 1], filter_.depth())) return false;
    }
    return true;
  }

  [[nodiscard]] uint32_t steps() const { return rows_ * dsp::StepsOfRow(row_bytes_); }

  [[nodiscard]] dsp::Rounding ChooseRounding() const {
    for (uint32_t index = 0; index < filter_.units(); ++index) {
      const FilterUnit unit = filter_[index];
      if (unit.keeps_negatives && !CanTipHalves(unit.scale)) {
        return dsp::Rounding::kHalvesAwayFromZero;
      }
    }
    return dsp::Rounding::kHalvesUp;
  }

  Ref NewTable(Node& node, dsp::Rounding rounding) const {
    Ref ref = Ref::kAbsent;
    const uint32_t pair_words = dsp::HalfBlockWords(steps());
    auto* table = node.NewTable<int32_t>(pairs() * pair_words, ref);
    for (uint32_t pair = 0; table != nullptr && pair < pairs(); ++pair) {
      WritePair(table + (pair - pair % 2) * pair_words, pair,
                InHalfBlock(pair) ? dsp::Rounding::kHalvesAwayFromZero : rounding);
    }
    return ref;
  }

 private:
  [[nodiscard]] uint32_t pairs() const { return (filter_.units() + 1) / 2; }
  [[nodiscard]] bool InHalfBlock(uint32_t pair) const {
    return pair / 2 == dsp::WholeBlocks(filter_.units());
  }
  [[nodiscard]] uint32_t LowerUnit(uint32_t pair) const {
    if (InHalfBlock(pair)) return filter_.units() - 2;
    return FirstUnit(pair / 2, dsp::kBlockUnits, filter_.units()) + pair % 2 * 2;
  }

  void WritePair(int32_t* block, uint32_t pair, dsp::Rounding rounding) const {
    const FilterUnit lower = filter_[LowerUnit(pair)];
    const FilterUnit upper = filter_[LowerUnit(pair) + 1];
    const uint32_t block_pairs = InHalfBlock(pair) ? 1 : 2;
    const uint32_t place = pair % 2;
    block[2 * place] = lower.bias;
    block[2 * place + 1] = WrappingAdd(WrappingMul(upper.bias, 256), lower.bias);

    int32_t* word = block + 2 * block_pairs + place;
    for (uint32_t row = 0; row < rows_; ++row) {
      const auto mixed = [&](uint32_t step, uint32_t half) -> int32_t {
        const uint32_t depth = dsp::DepthInRow(row_bytes_, step, half);
        const uint32_t i = row * row_bytes_ + depth;
        return depth < row_bytes_ ? 256 * upper.weight(i) + lower.weight(i) : 0;
      };
      for (uint32_t step = 0; step < dsp::StepsOfRow(row_bytes_); ++step, word += block_pairs) {
        *word = dsp::Pair(mixed(step, 0), mixed(step, 1));
      }
    }

    int32_t* scales = block + block_pairs * (2 + steps()) + 4 * place;
    WriteScale(scales, lower, rounding);
    WriteScale(scales + 2, upper, rounding);
  }

  static void WriteScale(int32_t* words, const FilterUnit& unit, dsp::Rounding rounding) {
    const dsp::FastScale scale = dsp::MakeFastScale(unit.scale.multiplier, unit.scale.shift);
    const bool tipped = rounding == dsp::Rounding::kHalvesUp && unit.keeps_negatives;
    words[0] = scale.fraction;
    words[1] = scale.power - (tipped ? 1 : 0);
  }

  const ConstantFilter& filter_;
  uint32_t rows_;
  uint32_t row_bytes_;
};

// Writes a unit's column of a block in the layout of kernels/dsp/packed_dense.h.
void WriteDenseUnit(int32_t* column, const FilterUnit& unit, uint32_t depth) {
  const uint32_t words = dsp::PackedDenseWords(depth);
  int32_t bias = unit.bias;
  for (uint32_t word = 0; word < words; ++word) {
    int8_t weights[4];
    for (uint32_t lane = 0; lane < 4; ++lane) {
      const uint32_t i = (word == 0 ? depth - 4 : 4 * (word - 1)) + lane;
      weights[lane] = word == 0 && i < 4 * (words - 1) ? int8_t{0} : unit.weight(i);
    }
    bias = WrappingSub(bias, weights[0] * weights[1] + weights[2] * weights[3]);
    column[(word + 1) * dsp::kDenseBlockUnits] = dsp::LoadWord(weights);
  }
  column[0] = bias;
}

Packing PackOneRow(Node& node, const Int8Layer& layer, const ConstantFilter& filter,
                   const DenseInt8Params& params) {
  const auto [depth, units] = params.shape;
  if (!filter.known() || depth < 4 || units < dsp::kDenseBlockUnits) return Packing::kDeclined;
  const uint32_t blocks = BlockCount(dsp::kDenseBlockUnits, units);
  const uint32_t block_words = (dsp::PackedDenseWords(depth) + 1) * dsp::kDenseBlockUnits;
  Ref packed = Ref::kAbsent;
  auto* table = node.NewTable<int32_t>(blocks * block_words, packed);
  for (uint32_t block = 0; table != nullptr && block < blocks; ++block) {
    const uint32_t first = FirstUnit(block, dsp::kDenseBlockUnits, units);
    for (uint32_t i = 0; i < dsp::kDenseBlockUnits; ++i) {
      WriteDenseUnit(table + block * block_words + i, filter.AsStored(first + i), depth);
    }
  }
  node.SetRange(blocks, CyclesOf(dsp::kDenseBlockUnits, depth, Pace::kDspByThrees));
  return PackingOf(
      node.Emit(MIDGE_KERNEL(dsp::PackedDenseInt8), params, layer.input, layer.output, packed,
                layer.scales.NewFastTable(node, layer.scales.per_channel() ? units : 1)));
}

bool StaysInside(const WindowAxis& axis) {
  return axis.padding == 0 &&
         (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation < axis.input;
}

}  // namespace

Packing PackConv(Node& node, const Int8Layer& layer, const ConvInt8Params& params) {
  if (!node.target().compiled) return Packing::kDeclined;
  const Packing tiled = PackWinograd(node, layer, params);
  if (tiled != Packing::kDeclined) return tiled;
  const ConvShape& shape = params.shape;
  const auto& [y, x] = shape.window;
  const ConstantFilter filter(node, layer, params.levels);
  const PairFilter pairs(filter, static_cast<uint32_t>(y.taps));
  if (shape.groups != 1 || !pairs.Fits()) return Packing::kDeclined;

  const bool gathers = !StaysInside(y) || !StaysInside(x) || x.dilation != 1;
  const Ref scratch =
      node.Scratch(dsp::PairColumnBytes(pairs.steps()) + (gathers ? 2 * filter.depth() : 0));
  node.AllowOverlap(
      layer.output, layer.input,
      WindowLead(shape.window, layer.input.dim(0), shape.input_channels, shape.output_channels));
  const dsp::PackedConvParams packed = {params, pairs.ChooseRounding(), {}};
  node.SetRange(layer.output.count / shape.output_channels,
                CyclesOf(shape.output_channels, filter.depth(), Pace::kDspPacked), 2);
  return PackingOf(node.Emit(MIDGE_KERNEL(dsp::PackedConvInt8), packed, layer.input, layer.output,
                             pairs.NewTable(node, packed.rounding), scratch));
}

Packing PackDense(Node& node, const Int8Layer& layer, const DenseInt8Params& params) {
  if (!node.target().compiled) return Packing::kDeclined;
  const ConstantFilter filter(node, layer, params.levels);
  const uint32_t rows = layer.output.count / params.shape.units;
  if (rows == 1) return PackOneRow(node, layer, filter, params);
  const PairFilter pairs(filter, 1);
  if (!pairs.Fits()) return Packing::kDeclined;

  const Ref scratch = node.Scratch(dsp::PairColumnBytes(pairs.steps()));
  node.AllowOverlap(layer.output, layer.input, RowsLead(params.shape, rows));
  const dsp::PackedPointwiseParams packed = {
      params.shape, params.levels, pairs.ChooseRounding(), {}};
  node.SetRange(rows, CyclesOf(params.shape.units, params.shape.depth, Pace::kDspPacked), 2);
  return PackingOf(node.Emit(MIDGE_KERNEL(dsp::PackedPointwiseInt8), packed, layer.input,
                             layer.output, pairs.NewTable(node, packed.rounding), scratch));
}

}  // namespace midge

#endif
