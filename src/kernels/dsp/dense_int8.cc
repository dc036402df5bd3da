#include "kernels/dsp/dense_int8.h"

#include "kernels/dsp/product.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/copy.h"

namespace midge::dsp {

using namespace matrix_operand;

Outcome DenseInt8(Call& call) {
  const auto& params = call.params<DenseInt8Params>();
  const auto [depth, units] = params.shape;
  auto* const output = call.operand<int8_t>(kOutput);
  Product product;
  product.depth = depth;
  product.scale_step = params.scale_step * uint32_t{sizeof(FastScale)};
  for (uint32_t index = call.begin; index < call.end; index += product.units) {
    const uint32_t first = index % units;
    product.units = Min(units - first, call.end - index);
    product.input = call.operand<const int8_t>(kInput) + index / units * depth;
    product.output = output + index;
    SelectUnits(product, call, params.levels, first);
    MultiplyOne(product);
  }
  ClampBytes(output + call.begin, call.end - call.begin, params.levels.min, params.levels.max);
  return Outcome::kDone;
}

Outcome PointwiseInt8(Call& call) {
  const auto& [params, triples] = call.params<ByThrees<DenseInt8Params>>();
  const auto [depth, units] = params.shape;
  auto* const scratch = call.operand<int32_t>(kScratch);
  Product product;
  product.output_pitch = units;
  product.depth = depth;
  product.scale_step = params.scale_step * uint32_t{sizeof(FastScale)};
  product.input = scratch;

  ThreeVectors vectors;
  vectors.zero_point = params.levels.input_zero_point;
  vectors.row_bytes = depth;
  vectors.rows = 1;
  vectors.gaps[0] = vectors.gaps[1] = vectors.gaps[2] = 0;

  Piece piece;
  for (piece.next_unit = call.begin; piece.next_unit < call.end;) {
    product.units = NextPiece(piece, call.end, triples, units);
    SelectUnits(product, call, params.levels, piece.channel);
    int8_t* const output = call.operand<int8_t>(kOutput) + piece.pixel * units;
    const int8_t* input = call.operand<const int8_t>(kInput) + piece.pixel * depth;
    product.output = output + piece.channel;
    uint32_t rows = piece.pixels;
    for (; rows >= 3; rows -= 3, input += 3 * depth, product.output += 3 * units) {
      vectors.starts[0] = input;
      vectors.starts[1] = input + depth;
      vectors.starts[2] = input + 2 * depth;
      if (piece.channel == 0) ExpandColumns(scratch, vectors);
      MultiplyThree(product);
    }
    for (; rows != 0; --rows, input += depth, product.output += units) {
      if (piece.channel == 0) portable::CopyBytes(scratch, input, depth);
      MultiplyOne(product);
    }
    if (piece.channel + product.units == units) {
      ClampBytes(output, piece.pixels * units, params.levels.min, params.levels.max);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
