#include "kernels/dsp/packed_conv.h"

#include "kernels/dsp/patches.h"

namespace midge::dsp {
namespace {

enum Operand : uint32_t { kInput, kOutput, kFilter, kScratch };

MIDGE_INLINE PackedProduct ProductOf(const Call& call, uint32_t units) {
  PackedProduct product;
  product.output = call.operand<int8_t>(kOutput) + call.begin * units;
  product.filter = call.operand<const int32_t>(kFilter);
  product.output_pitch = units;
  product.columns = call.operand<int32_t>(kScratch);
  return product;
}

MIDGE_INLINE void ClampRange(const Call& call, uint32_t units, const Int8Levels& levels) {
  ClampBytes(call.operand<int8_t>(kOutput) + call.begin * units, (call.end - call.begin) * units,
             levels.min, levels.max);
}

}  // namespace

Outcome PackedConvInt8(Call& call) {
  const auto& params = call.params<PackedConvParams>();
  Patches patches(params.conv, call.operand<const int8_t>(kInput), call.begin);
  RowPair rows = {patches.row_bytes(), Bits(params.conv.shape.window.y.taps), 0, 0};
  const uint32_t steps = rows.count * StepsOfRow(rows.bytes);
  const uint32_t units = params.conv.shape.output_channels;
  PackedProduct product = ProductOf(call, units);
  StartPackedProduct(product, units, steps, params.conv.levels.output_zero_point, params.rounding);
  const uint32_t patch_bytes = rows.count * rows.bytes;
  int8_t* const patch = reinterpret_cast<int8_t*>(product.columns) + PairColumnBytes(steps);

  for (int32_t pixels = Signed(call.end - call.begin); pixels > 0; pixels -= 2) {
    const int8_t* first = pixels > 1 ? patches.TakeInPlace(2) : nullptr;
    const int8_t* second = nullptr;
    if (first != nullptr) {
      second = first + patches.step();
      rows.first_gap = rows.second_gap = patches.gap();
    } else if (pixels > 1) {
      first = patches.Take(patch, rows.first_gap);
      second = patches.Take(first == patch ? patch + patch_bytes : patch, rows.second_gap);
    } else {
      first = second = patches.Take(patch, rows.first_gap);
      rows.second_gap = rows.first_gap;
      product.output_pitch = 0;
    }
    ExpandPair(product.columns, first, second, rows);
    MultiplyPair(product);
    product.output += units + product.output_pitch;
  }
  ClampRange(call, units, params.conv.levels);
  return Outcome::kDone;
}

Outcome PackedPointwiseInt8(Call& call) {
  const auto& params = call.params<PackedPointwiseParams>();
  const auto [depth, units] = params.shape;
  const RowPair rows = {depth, 1, 0, 0};
  PackedProduct product = ProductOf(call, units);
  StartPackedProduct(product, units, StepsOfRow(depth), params.levels.output_zero_point,
                     params.rounding);
  const int8_t* input = call.operand<const int8_t>(kInput) + call.begin * depth;

  uint32_t pixels = call.end - call.begin;
  for (; pixels >= 2; pixels -= 2, input += 2 * depth, product.output += 2 * units) {
    ExpandPair(product.columns, input, input + depth, rows);
    MultiplyPair(product);
  }
  if (pixels != 0) {
    product.output_pitch = 0;
    ExpandPair(product.columns, input, input, rows);
    MultiplyPair(product);
  }
  ClampRange(call, units, params.levels);
  return Outcome::kDone;
}

}  // namespace midge::dsp
