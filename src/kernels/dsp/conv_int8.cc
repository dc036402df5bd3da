#include "kernels/dsp/conv_int8.h"

#include "kernels/dsp/patches.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;

// Finds the next three windows. Those that are not in place are gathered into `patch`, and with
// `short_rows` all are.
MIDGE_INLINE void TakeThree(Patches& patches, ThreeVectors& vectors, int8_t* patch, uint32_t depth,
                            bool short_rows) {
  if (const int8_t* start = short_rows ? nullptr : patches.TakeInPlace(3); start != nullptr) {
    vectors.starts[0] = start;
    vectors.starts[1] = start + patches.step();
    vectors.starts[2] = start + 2 * patches.step();
    vectors.gaps[0] = vectors.gaps[1] = vectors.gaps[2] = patches.gap();
    return;
  }
  // It is the words after the head that should be aligned.
  patch += 4 - HeadBytes(depth);
  for (uint32_t i = 0; i < 3; ++i, patch += RoundUp(depth, 4)) {
    if (short_rows) {
      patches.Gather(patch);
      vectors.starts[i] = patch;
    } else {
      vectors.starts[i] = patches.Take(patch, vectors.gaps[i]);
    }
  }
}

// Pads each unit's weights to a word with zeros, which cancel whatever follows a gathered window.
MIDGE_NOINLINE void PadFilter(Product& product, int32_t* padded) {
  const auto* weights = reinterpret_cast<const uint8_t*>(product.weights);
  for (uint32_t unit = 0; unit < product.units; ++unit) {
    uint32_t word = 0;
    for (uint32_t i = 0; i < product.depth; ++i) word |= uint32_t{*weights++} << 8 * i;
    padded[unit] = Signed(word);
  }
  product.weights = reinterpret_cast<const int8_t*>(padded);
  product.depth = 4;
}

MIDGE_INLINE void ConvolveByThrees(Patches& patches, Product& product, int32_t* scratch,
                                   const Piece& piece) {
  const bool short_rows = patches.row_bytes() < 3 || product.depth < 4;
  if (product.depth < 4) PadFilter(product, scratch + ConvScratchBytes(4, 0) / 4);
  ThreeVectors vectors;
  vectors.zero_point = product.input_zero_point;
  vectors.row_bytes = short_rows ? product.depth : patches.row_bytes();
  vectors.rows = product.depth / vectors.row_bytes;
  vectors.gaps[0] = vectors.gaps[1] = vectors.gaps[2] = 0;
  int8_t* const patch = reinterpret_cast<int8_t*>(scratch) + ColumnBytes(product.depth);
  for (uint32_t pixels = piece.pixels;; product.output += 3 * product.output_pitch) {
    if (piece.channel == 0) {
      TakeThree(patches, vectors, patch, product.depth, short_rows);
      ExpandColumns(scratch, vectors);
    }
    MultiplyThree(product);
    if ((pixels -= 3) == 0) break;
  }
}

MIDGE_NOINLINE Outcome Convolve(Call& call) {
  const auto& [params, triples] = call.params<ByThrees<ConvInt8Params>>();
  const ConvShape& shape = params.shape;
  Product product;
  product.output_pitch = shape.output_channels;
  product.scale_step = sizeof(FastScale);
  auto* const scratch = call.operand<int32_t>(kScratch);
  product.input = scratch;

  Piece piece;
  for (piece.next_unit = call.begin; piece.next_unit < call.end;) {
    product.units = NextPiece(piece, call.end, triples, PartedChannels(shape));
    if (shape.groups != 1) product.units = shape.output_channels / shape.groups;
    int8_t* const output = call.operand<int8_t>(kOutput) + piece.pixel * shape.output_channels;
    for (uint32_t group = 0; group < shape.groups; ++group) {
      Patches patches(
          params,
          call.operand<const int8_t>(kInput) + group * (shape.input_channels / shape.groups),
          piece.pixel);
      const uint32_t first = piece.channel + group * product.units;
      product.depth = Bits(shape.window.y.taps) * patches.row_bytes();
      product.output = output + first;
      SelectUnits(product, call, params.levels, first);
      if (piece.pixel < 3 * triples) {
        ConvolveByThrees(patches, product, scratch, piece);
        continue;
      }
      for (uint32_t pixels = piece.pixels;; product.output += product.output_pitch) {
        if (piece.channel == 0) patches.Gather(reinterpret_cast<int8_t*>(scratch));
        MultiplyOne(product);
        if (--pixels == 0) break;
      }
    }
    if (piece.channel + product.units * shape.groups == shape.output_channels) {
      ClampBytes(output, piece.pixels * shape.output_channels, params.levels.min,
                 params.levels.max);
    }
  }
  return Outcome::kDone;
}

}  // namespace

Outcome ConvInt8(Call& call) { return Convolve(call); }
Outcome ConvInt8ByPixel(Call& call) { return Convolve(call); }

}  // namespace midge::dsp
