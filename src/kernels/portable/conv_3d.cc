#include "kernels/portable/conv_3d.h"

#include "kernels/portable/contract.h"

namespace midge::portable {
namespace {

// The input index that the tap pairs with an output position, or -1.
MIDGE_NOINLINE int32_t SourceOf(const Conv3DParams& params, const WindowAxis& axis,
                                int32_t position, int32_t tap) {
  const int32_t shift = tap * axis.dilation - axis.padding;
  if (params.transposed != 0 && (position - shift) % axis.stride != 0) return -1;
  const int32_t index =
      params.transposed != 0 ? (position - shift) / axis.stride : position * axis.stride + shift;
  return index >= 0 && index < axis.input ? index : -1;
}

// Adds one input voxel to one output voxel, two channels at a time. An odd last one is done twice.
MIDGE_NOINLINE void AddTap(const Conv3DParams& params, const float* input, const float* weights,
                           float* sums) {
  const uint32_t input_step = params.transposed != 0 ? 1 : params.output_channels;
  const uint32_t output_step = params.transposed != 0 ? params.input_channels : 1;
  const float* const end = input + params.input_channels;
  for (uint32_t first = 0; first < params.output_channels; first += 2) {
    const uint32_t second = Min(first + 1, params.output_channels - 1);
    const float* first_weight = weights + first * output_step;
    const float* second_weight = weights + second * output_step;
    float first_sum = sums[first];
    float second_sum = sums[second];
    for (const float* value = input;; first_weight += input_step, second_weight += input_step) {
      first_sum += *value * *first_weight;
      second_sum += *value * *second_weight;
      if (++value == end) break;
    }
    sums[first] = first_sum;
    sums[second] = second_sum;
  }
}

void AddTaps(const Call& call, int32_t voxel, float* sums) {
  const auto& params = call.params<Conv3DParams>();
  const auto& [x, y, z] = params.axes;
  const int32_t line = voxel / x.output;
  const int32_t plane = line / y.output;
  const auto depth = static_cast<int32_t>(params.input_channels);
  const auto tap_weights = depth * static_cast<int32_t>(params.output_channels);
  for (int32_t tap_line = 0; tap_line < z.taps * y.taps; ++tap_line) {
    const int32_t from_z = SourceOf(params, z, plane % z.output, tap_line / y.taps);
    const int32_t from_y = SourceOf(params, y, line % y.output, tap_line % y.taps);
    if (from_z < 0 || from_y < 0) continue;
    const int32_t from_line = (plane / z.output * z.input + from_z) * y.input + from_y;
    const float* inputs = call.operand<const float>(0) + from_line * x.input * depth;
    const float* weights = call.operand<const float>(2) + tap_line * x.taps * tap_weights;
    for (int32_t tap = 0; tap < x.taps; ++tap, weights += tap_weights) {
      const int32_t from_x = SourceOf(params, x, voxel - line * x.output, tap);
      if (from_x >= 0) AddTap(params, inputs + from_x * depth, weights, sums);
    }
  }
}

}  // namespace

Outcome Conv3DFloat32(Call& call) {
  const auto& params = call.params<Conv3DParams>();
  const uint32_t channels = params.output_channels;
  const auto* bias = call.operand<const float>(3);
  for (uint32_t voxel = call.begin; voxel < call.end; ++voxel) {
    float* sums = call.operand<float>(1) + voxel * channels;
    for (uint32_t channel = 0; channel < channels; ++channel) sums[channel] = 0;
    AddTaps(call, static_cast<int32_t>(voxel), sums);
    for (uint32_t channel = 0; channel < channels; ++channel) {
      sums[channel] = FinishFloat(sums[channel], bias, channel, params.min, params.max);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
