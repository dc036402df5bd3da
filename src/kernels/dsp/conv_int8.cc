#include "kernels/dsp/conv_int8.h"

#include "kernels/dsp/patches.h"
#include "kernels/fixed_point.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;

// Expands the next three windows. Scratch holds their columns, and then room to gather each.
MIDGE_INLINE void ExpandWindows(Patches& patches, const Product& product, int32_t* columns) {
  const uint32_t depth = product.depth;
  // The filter's rows follow each other with no gap, so only rows of whole words expand one by one.
  const bool by_rows = patches.row_bytes() % 4 == 0 || patches.row_bytes() == depth;
  const uint32_t bytes = by_rows ? patches.row_bytes() : depth;
  int8_t* patch = reinterpret_cast<int8_t*>(columns) + ColumnBytes(depth);
  const int32_t* const end = reinterpret_cast<int32_t*>(patch);
  const int8_t* rows[3];
  uint32_t gathered = 0;
  for (uint32_t i = 0; i < 3; ++i) {
    rows[i] = by_rows ? patches.InPlace() : nullptr;
    if (rows[i] == nullptr) {
      patches.Gather(patch);
      rows[i] = patch;
      patch += RoundUp(depth, 4);
      gathered |= 1U << i;
    }
    patches.Advance();
  }
  while ((columns = ExpandColumns(columns, rows, bytes, product.input_zero_point)) != end) {
    rows[0] += (gathered & 1) != 0 ? bytes : patches.pitch();
    rows[1] += (gathered & 2) != 0 ? bytes : patches.pitch();
    rows[2] += (gathered & 4) != 0 ? bytes : patches.pitch();
  }
}

}  // namespace

Outcome ConvInt8(Call& call) {
  const auto& params = call.params<ConvInt8Params>();
  const ConvShape& shape = params.shape;
  const uint32_t group_channels = shape.input_channels / shape.groups;
  Product product;
  product.units = shape.output_channels / shape.groups;
  product.output_pitch = shape.output_channels;
  product.depth = Bits(shape.window.y.taps * shape.window.x.taps) * group_channels;
  product.scale_step = sizeof(FastScale);
  auto* const scratch = call.operand<int32_t>(kScratch);
  product.input = scratch;
  int8_t* const output = call.operand<int8_t>(kOutput) + call.begin * shape.output_channels;

  for (uint32_t group = 0; group < shape.groups; ++group) {
    Patches patches(params, call.operand<const int8_t>(kInput) + group * group_channels,
                    call.begin);
    SelectUnits(product, call, params.levels, group * product.units);
    for (uint32_t done = 0, pixels = call.end - call.begin; done < pixels;) {
      product.output = output + done * product.output_pitch + group * product.units;
      if (pixels - done >= 3 && CanMultiplyThree(product.depth, product.units)) {
        ExpandWindows(patches, product, scratch);
        MultiplyThree(product);
        done += 3;
      } else {
        patches.Gather(reinterpret_cast<int8_t*>(scratch));
        patches.Advance();
        MultiplyOne(product);
        done += 1;
      }
    }
  }
  ClampBytes(output, (call.end - call.begin) * shape.output_channels, params.levels.min,
             params.levels.max);
  return Outcome::kDone;
}

}  // namespace midge::dsp
