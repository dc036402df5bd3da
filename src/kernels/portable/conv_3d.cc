#include "kernels/portable/conv_3d.h"

#include "kernels/portable/contract.h"

namespace midge::portable {
namespace {

// The input voxel that the tap pairs with the output voxel, or -1.
int32_t SourceOf(const Conv3DParams& params, int32_t voxel, int32_t tap) {
  int32_t source = 0;
  int32_t pitch = 1;
  for (const WindowAxis& axis : params.axes) {
    const int32_t position = voxel % axis.output;
    const int32_t shift = tap % axis.taps * axis.dilation - axis.padding;
    voxel /= axis.output;
    tap /= axis.taps;
    if (params.transposed != 0 && (position - shift) % axis.stride != 0) return -1;
    const int32_t index =
        params.transposed != 0 ? (position - shift) / axis.stride : position * axis.stride + shift;
    if (index < 0 || index >= axis.input) return -1;
    source += index * pitch;
    pitch *= axis.input;
  }
  return source + voxel * pitch;
}

MIDGE_NOINLINE void AddTap(const Conv3DParams& params, const float* input, const float* weights,
                           float* sums) {
  const uint32_t input_step = params.transposed != 0 ? 1 : params.output_channels;
  const uint32_t output_step = params.transposed != 0 ? params.input_channels : 1;
  const float* const end = input + params.input_channels;
  for (uint32_t channel = 0; channel < params.output_channels; ++channel) {
    float sum = sums[channel];
    uint32_t weight = channel * output_step;
    const float* value = input;
    do {
      sum += *value * weights[weight];
      weight += input_step;
    } while (++value != end);
    sums[channel] = sum;
  }
}

}  // namespace

Outcome Conv3DFloat32(Call& call) {
  const auto& params = call.params<Conv3DParams>();
  const uint32_t channels = params.output_channels;
  const int32_t taps = params.axes[0].taps * params.axes[1].taps * params.axes[2].taps;
  for (uint32_t voxel = call.begin; voxel < call.end; ++voxel) {
    float* sums = call.operand<float>(1) + voxel * channels;
    for (uint32_t channel = 0; channel < channels; ++channel) sums[channel] = 0;
    const auto* weights = call.operand<const float>(2);
    for (int32_t tap = 0; tap < taps; ++tap, weights += params.input_channels * channels) {
      const int32_t source = SourceOf(params, static_cast<int32_t>(voxel), tap);
      if (source < 0) continue;
      AddTap(params,
             call.operand<const float>(0) + static_cast<uint32_t>(source) * params.input_channels,
             weights, sums);
    }
    const auto* bias = call.operand<const float>(3);
    for (uint32_t channel = 0; channel < channels; ++channel) {
      sums[channel] = FinishFloat(sums[channel], bias, channel, params.min, params.max);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
