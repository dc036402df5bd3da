#include "kernels/dsp/depthwise_float.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/depthwise.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;

struct Lanes {
  float a, b, c, d;
};

MIDGE_INLINE Lanes LoadLanes(uintptr_t address) {
  const auto* values = reinterpret_cast<const float*>(address);
  return {values[0], values[1], values[2], values[3]};
}

// Holds values in registers at this point. That keeps loads together, where they pipeline, and
// keeps a product apart from its sum: the two instructions are faster than the fused one.
MIDGE_INLINE void Settle([[maybe_unused]] Lanes& lanes) {
#if MIDGE_DSP_ASM && defined(__ARM_FP)
  __asm__ volatile("" : "+t"(lanes.a), "+t"(lanes.b), "+t"(lanes.c), "+t"(lanes.d));
#endif
}

MIDGE_NOINLINE void ComputePixel(const Call& call, const portable::DepthwisePixel& pixel) {
  const auto& params = call.params<DepthwiseFloatParams>();
  const auto& input = pixel.input;
  const auto& filter = pixel.filter;
  const auto bias = reinterpret_cast<uintptr_t>(call.operand<const float>(kBias));
  const auto output = reinterpret_cast<uintptr_t>(pixel.output);
  const float low = params.min;
  const float high = params.max;
  // From the last four channels down. The first four may repeat some.
  for (uint32_t offset = params.shape.output_channels * uint32_t{sizeof(float)}; offset != 0;) {
    offset -= Min<uint32_t>(offset, sizeof(Lanes));
    Lanes sums = bias != 0 ? LoadLanes(bias + offset) : Lanes{0, 0, 0, 0};
    uintptr_t value_row = input.first + offset;
    uintptr_t weight_row = filter.first + offset;
    if (uint32_t rows = pixel.rows; rows != 0) {
      do {
        uintptr_t value = value_row;
        uintptr_t weight = weight_row;
        uint32_t columns = pixel.columns;
        do {
          Lanes values = LoadLanes(value);
          Lanes weights = LoadLanes(weight);
          Settle(weights);
          Settle(values);
          values = {values.a * weights.a, values.b * weights.b, values.c * weights.c,
                    values.d * weights.d};
          Settle(values);
          sums = {sums.a + values.a, sums.b + values.b, sums.c + values.c, sums.d + values.d};
          value += input.step;
          weight += filter.step;
        } while (--columns != 0);
        value_row += input.row_step;
        weight_row += filter.row_step;
      } while (--rows != 0);
    }
    auto* results = reinterpret_cast<float*>(output + offset);
    results[0] = Clamp(sums.a, low, high);
    results[1] = Clamp(sums.b, low, high);
    results[2] = Clamp(sums.c, low, high);
    results[3] = Clamp(sums.d, low, high);
  }
}

}  // namespace

Outcome DepthwiseFloat32(Call& call) {
  for (uint32_t index = call.begin; index < call.end; ++index) {
    ComputePixel(call, portable::DepthwisePixel(call, index, sizeof(float), sizeof(float)));
  }
  return Outcome::kDone;
}

}  // namespace midge::dsp
