#include "kernels/dsp/depthwise_float.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/window_patch.h"

namespace midge::dsp {
namespace {

using namespace matrix_operand;

constexpr uint32_t kLanes = 4;

// Holds a value in a register at this point. That keeps loads together, where they pipeline, and
// keeps a product apart from its sum: the two instructions are faster than the fused one.
MIDGE_INLINE void Settle([[maybe_unused]] float& a, [[maybe_unused]] float& b,
                         [[maybe_unused]] float& c, [[maybe_unused]] float& d) {
#if MIDGE_DSP_ASM && defined(__ARM_FP)
  __asm__ volatile("" : "+t"(a), "+t"(b), "+t"(c), "+t"(d));
#endif
}

// A patch of at least one tap. Steps count elements.
struct Walk {
  uint32_t rows;
  uint32_t columns;
  uint32_t input_step;
  uint32_t filter_step;
  uint32_t input_row;
  uint32_t filter_row;
};

template <typename Weight>
MIDGE_NOINLINE void SumLanes(const Walk& walk, const float* input, const Weight* filter,
                             float* sums) {
  float sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
  const uint32_t input_step = walk.input_step;
  const uint32_t filter_step = walk.filter_step;
  for (uint32_t rows = walk.rows;; input += walk.input_row, filter += walk.filter_row) {
    const float* values = input;
    const Weight* weights = filter;
    for (uint32_t columns = walk.columns;; values += input_step, weights += filter_step) {
      float v0 = values[0], v1 = values[1], v2 = values[2], v3 = values[3];
      float w0 = weights[0], w1 = weights[1], w2 = weights[2], w3 = weights[3];
      Settle(w0, w1, w2, w3);
      Settle(v0, v1, v2, v3);
      v0 *= w0, v1 *= w1, v2 *= w2, v3 *= w3;
      Settle(v0, v1, v2, v3);
      sum0 += v0, sum1 += v1, sum2 += v2, sum3 += v3;
      if (--columns == 0) break;
    }
    if (--rows == 0) break;
  }
  sums[0] = sum0, sums[1] = sum1, sums[2] = sum2, sums[3] = sum3;
}

// Turns one pixel's sums into its outputs.
MIDGE_NOINLINE void FinishPixel(const Call& call, float* sums) {
  const auto& params = call.params<DepthwiseFloatParams>();
  const float* end = sums + params.shape.output_channels;
  if (const auto* scale = call.operand<const float>(kScales)) {
    for (float* sum = sums; sum != end; ++sum, scale += params.scale_step) *sum *= *scale;
  }
  const auto* bias = call.operand<const float>(kBias);
  const float low = params.min;
  const float high = params.max;
  do {
    *sums = Clamp(bias != nullptr ? *sums + *bias++ : *sums, low, high);
  } while (++sums != end);
}

template <typename Weight>
MIDGE_INLINE Outcome Convolve(const Call& call) {
  const DepthwiseShape& shape = call.params<DepthwiseFloatParams>().shape;
  const auto& [y, x] = shape.window;
  const uint32_t depth = shape.output_channels;
  Walk walk;
  walk.input_step = static_cast<uint32_t>(x.dilation) * depth;
  walk.filter_step = depth;
  walk.input_row = static_cast<uint32_t>(y.dilation) * static_cast<uint32_t>(x.input) * depth;
  walk.filter_row = static_cast<uint32_t>(x.taps) * depth;
  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel) {
    const portable::WindowPatch patch = portable::PatchAt(shape.window, pixel);
    float* output = call.operand<float>(kOutput) + pixel * depth;
    if (patch.rows == 0 || patch.columns == 0) {
      for (uint32_t channel = 0; channel < depth; ++channel) output[channel] = 0;
    } else {
      walk.rows = patch.rows;
      walk.columns = patch.columns;
      const float* input = call.operand<const float>(kInput) + patch.first_pixel * depth;
      const Weight* filter = call.operand<const Weight>(kFilter) + patch.first_tap * depth;
      for (uint32_t next = 0; next < depth; next += kLanes) {
        // The last lanes may repeat some of the ones before.
        const uint32_t channel = Min(next, depth - kLanes);
        SumLanes(walk, input + channel, filter + channel, output + channel);
      }
    }
    FinishPixel(call, output);
  }
  return Outcome::kDone;
}

}  // namespace

Outcome DepthwiseFloat32(Call& call) { return Convolve<float>(call); }
Outcome DepthwiseHybrid(Call& call) { return Convolve<int8_t>(call); }

}  // namespace midge::dsp
