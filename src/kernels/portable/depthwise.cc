#include "kernels/portable/depthwise.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/window_patch.h"

namespace midge::portable {
namespace {

using namespace matrix_operand;

// Computes one output. `source` is the input channel that feeds `channel`.
using Compute = void (*)(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                         uint32_t channel);

MIDGE_NOINLINE Outcome Convolve(const Call& call, uint32_t value_bytes, uint32_t weight_bytes,
                                Compute compute) {
  const auto& shape = call.params<DepthwiseShape>();
  const uint32_t multiplier = shape.output_channels / shape.input_channels;
  for (uint32_t index = call.begin; index < call.end; ++index) {
    const DepthwisePixel pixel(call, index, value_bytes, weight_bytes);
    for (uint32_t source = 0, channel = 0; source < shape.input_channels; ++source) {
      for (uint32_t copy = 0; copy < multiplier; ++copy) compute(call, pixel, source, channel++);
    }
  }
  return Outcome::kDone;
}

// The sum of product(value, weight) over one output's window.
template <typename Value, typename Weight, typename Product>
MIDGE_INLINE auto SumOver(const DepthwisePixel& pixel, uint32_t source, uint32_t channel,
                          Product product) {
  uintptr_t value_row = pixel.input.first + source * sizeof(Value);
  uintptr_t weight_row = pixel.filter.first + channel * sizeof(Weight);
  decltype(product(0, 0)) sum = 0;
  for (uint32_t rows = pixel.rows; rows != 0; --rows) {
    uintptr_t value = value_row;
    uintptr_t weight = weight_row;
    uint32_t columns = pixel.columns;
    do {
      sum +=
          product(*reinterpret_cast<const Value*>(value), *reinterpret_cast<const Weight*>(weight));
      value += pixel.input.step;
      weight += pixel.filter.step;
    } while (--columns != 0);
    value_row += pixel.input.row_step;
    weight_row += pixel.filter.row_step;
  }
  return sum;
}

template <typename T>
MIDGE_INLINE T BiasOf(const Call& call, uint32_t channel) {
  const auto* bias = call.operand<const T>(kBias);
  return bias != nullptr ? bias[channel] : 0;
}

MIDGE_NOINLINE void StoreByte(const Call& call, const DepthwisePixel& pixel, uint32_t sum,
                              uint32_t channel) {
  const DepthwiseLevels& levels = call.params<DepthwiseIntegerParams>().levels;
  const int32_t scaled = Requantize(static_cast<int32_t>(sum + BiasOf<uint32_t>(call, channel)),
                                    call.operand<const Scale>(kScales)[channel]);
  pixel.output[channel] = static_cast<uint8_t>(
      Clamp<int32_t>(WrappingAdd(scaled, levels.output_zero_point), levels.min, levels.max));
}

template <typename Byte>
void ComputeByte(const Call& call, const DepthwisePixel& pixel, uint32_t source, uint32_t channel) {
  const DepthwiseLevels& levels = call.params<DepthwiseIntegerParams>().levels;
  const int32_t input_zero_point = levels.input_zero_point;
  const int32_t filter_zero_point = Byte(-1) > 0 ? levels.filter_zero_point : 0;
  // The sum is unsigned, so that it wraps.
  const auto product = [=](int32_t value, int32_t weight) {
    return static_cast<uint32_t>((value - input_zero_point) * (weight - filter_zero_point));
  };
  StoreByte(call, pixel, SumOver<Byte, Byte>(pixel, source, channel, product), channel);
}

void ComputeInt16(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                  uint32_t channel) {
  const DepthwiseLevels& levels = call.params<DepthwiseIntegerParams>().levels;
  const auto product = [](int32_t value, int32_t weight) { return int64_t{value * weight}; };
  const int64_t bias = WideBias(call.operand<const uint8_t>(kBias), levels.bias_bytes, channel);
  const auto sum =
      static_cast<uint64_t>(SumOver<int16_t, int8_t>(pixel, source, channel, product)) +
      static_cast<uint64_t>(bias);
  const int32_t scaled =
      RequantizeWide(static_cast<int64_t>(sum), call.operand<const Scale>(kScales)[channel]);
  reinterpret_cast<int16_t*>(pixel.output)[channel] =
      static_cast<int16_t>(Clamp<int32_t>(scaled, levels.min, levels.max));
}

template <typename Weight>
void ComputeFloat(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                  uint32_t channel) {
  const auto& params = call.params<DepthwiseFloatParams>();
  const auto product = [](float value, float weight) { return value * weight; };
  float sum = SumOver<float, Weight>(pixel, source, channel, product);
  if (sizeof(Weight) == 1) sum *= call.operand<const float>(kScales)[channel * params.scale_step];
  reinterpret_cast<float*>(pixel.output)[channel] =
      Clamp(sum + BiasOf<float>(call, channel), params.min, params.max);
}

}  // namespace

DepthwisePixel::DepthwisePixel(const Call& call, uint32_t index, uint32_t value_bytes,
                               uint32_t weight_bytes) {
  const auto& shape = call.params<DepthwiseShape>();
  const auto& [y, x] = shape.window;
  const WindowPatch patch = PatchAt(shape.window, index);
  const auto size = [](int32_t value) { return static_cast<uintptr_t>(value); };
  const uintptr_t pixel_bytes = shape.input_channels * value_bytes;
  rows = patch.columns != 0 ? patch.rows : 0;
  columns = patch.columns;
  input.first =
      reinterpret_cast<uintptr_t>(call.operand<void>(kInput)) + patch.first_pixel * pixel_bytes;
  input.step = size(x.dilation) * pixel_bytes;
  input.row_step = size(y.dilation) * size(x.input) * pixel_bytes;
  filter.step = shape.output_channels * weight_bytes;
  filter.first =
      reinterpret_cast<uintptr_t>(call.operand<void>(kFilter)) + patch.first_tap * filter.step;
  filter.row_step = size(x.taps) * filter.step;
  output = call.operand<uint8_t>(kOutput) + index * shape.output_channels * value_bytes;
  if (columns == 1 && rows != 0) {
    // A column of taps is quicker to walk as one row.
    columns = rows;
    rows = 1;
    input.step = input.row_step;
    filter.step = filter.row_step;
  }
}

Outcome DepthwiseInt8(Call& call) { return Convolve(call, 1, 1, ComputeByte<int8_t>); }
Outcome DepthwiseUint8(Call& call) { return Convolve(call, 1, 1, ComputeByte<uint8_t>); }
Outcome DepthwiseInt16(Call& call) { return Convolve(call, 2, 1, ComputeInt16); }
Outcome DepthwiseFloat32(Call& call) { return Convolve(call, 4, 4, ComputeFloat<float>); }
Outcome DepthwiseHybrid(Call& call) { return Convolve(call, 4, 1, ComputeFloat<int8_t>); }

}  // namespace midge::portable
