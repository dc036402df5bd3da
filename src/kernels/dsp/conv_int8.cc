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

// Returns how many of the pixels are left over.
MIDGE_INLINE uint32_t ConvolveByThrees(Patches& patches, Product& product, int32_t* scratch,
                                       uint32_t pixels) {
  const bool short_rows = patches.row_bytes() < 3 || product.depth < 4;
  if (product.depth < 4) PadFilter(product, scratch + ConvScratchBytes(4, 0) / 4);
  ThreeVectors vectors;
  vectors.zero_point = product.input_zero_point;
  vectors.row_bytes = short_rows ? product.depth : patches.row_bytes();
  vectors.rows = product.depth / vectors.row_bytes;
  vectors.gaps[0] = vectors.gaps[1] = vectors.gaps[2] = 0;
  int8_t* const patch = reinterpret_cast<int8_t*>(scratch) + ColumnBytes(product.depth);
  for (; pixels >= 3; pixels -= 3) {
    TakeThree(patches, vectors, patch, product.depth, short_rows);
    ExpandColumns(scratch, vectors);
    MultiplyThree(product);
    if (pixels > 3) product.output += 3 * product.output_pitch;
  }
  return pixels;
}

MIDGE_NOINLINE Outcome Convolve(Call& call, bool by_threes) {
  const auto& params = call.params<ConvInt8Params>();
  const ConvShape& shape = params.shape;
  const uint32_t group_channels = shape.input_channels / shape.groups;
  Product product;
  product.units = shape.output_channels / shape.groups;
  product.output_pitch = shape.output_channels;
  product.scale_step = sizeof(FastScale);
  auto* const scratch = call.operand<int32_t>(kScratch);
  product.input = scratch;
  int8_t* const output = call.operand<int8_t>(kOutput) + call.begin * shape.output_channels;

  for (uint32_t group = 0; group < shape.groups; ++group) {
    Patches patches(params, call.operand<const int8_t>(kInput) + group * group_channels,
                    call.begin);
    product.depth = Bits(shape.window.y.taps) * patches.row_bytes();
    product.output = output + group * product.units;
    SelectUnits(product, call, params.levels, group * product.units);
    uint32_t pixels = call.end - call.begin;
    if (by_threes) pixels = ConvolveByThrees(patches, product, scratch, pixels);
    while (pixels != 0) {
      patches.Gather(reinterpret_cast<int8_t*>(scratch));
      MultiplyOne(product);
      if (--pixels != 0) product.output += product.output_pitch;
    }
  }
  ClampBytes(output, (call.end - call.begin) * shape.output_channels, params.levels.min,
             params.levels.max);
  return Outcome::kDone;
}

}  // namespace

Outcome ConvInt8(Call& call) { return Convolve(call, true); }
Outcome ConvInt8ByPixel(Call& call) { return Convolve(call, false); }

}  // namespace midge::dsp
