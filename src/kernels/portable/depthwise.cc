#include "kernels/portable/depthwise.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/window_patch.h"

namespace midge::portable {
namespace {

using namespace matrix_operand;

// Computes one output. `source` is the input channel that feeds `channel`.
using Compute = void (*)(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                         uint32_t channel);

MIDGE_NOINLINE Outcome Convolve(const Call& call, Compute compute) {
  const auto& shape = call.params<DepthwiseShape>();
  const uint32_t multiplier = shape.output_channels / shape.input_channels;
  for (uint32_t index = call.begin; index < call.end; ++index) {
    const DepthwisePixel pixel(shape, index);
    for (uint32_t source = 0, channel = 0; source < shape.input_channels; ++source) {
      for (uint32_t copy = 0; copy < multiplier; ++copy) compute(call, pixel, source, channel++);
    }
  }
  return Outcome::kDone;
}

// The sum of product(value, weight) over one output's window.
template <typename Value, typename Weight, typename Product>
MIDGE_INLINE auto SumOver(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                          uint32_t channel, Product product) {
  const Value* input = call.operand<const Value>(kInput) + source;
  const Weight* filter = call.operand<const Weight>(kFilter) + channel;
  const uint32_t input_step = pixel.input.step;
  const uint32_t filter_step = pixel.filter.step;
  uint32_t value = pixel.input.first;
  uint32_t weight = pixel.filter.first;
  decltype(product(0, 0)) sum = 0;
  for (uint32_t rows = pixel.rows; rows != 0; --rows) {
    uint32_t columns = pixel.columns;
    do {
      sum += product(input[value], filter[weight]);
      value += input_step;
      weight += filter_step;
    } while (--columns != 0);
    value += pixel.input.row_skip;
    weight += pixel.filter.row_skip;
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
  call.operand<uint8_t>(kOutput)[pixel.output + channel] = static_cast<uint8_t>(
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
  StoreByte(call, pixel, SumOver<Byte, Byte>(call, pixel, source, channel, product), channel);
}

void ComputeInt16(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                  uint32_t channel) {
  const DepthwiseLevels& levels = call.params<DepthwiseIntegerParams>().levels;
  const auto product = [](int32_t value, int32_t weight) { return int64_t{value * weight}; };
  const int64_t bias = WideBias(call.operand<const uint8_t>(kBias), levels.bias_bytes, channel);
  const auto sum =
      static_cast<uint64_t>(SumOver<int16_t, int8_t>(call, pixel, source, channel, product)) +
      static_cast<uint64_t>(bias);
  const int32_t scaled =
      RequantizeWide(static_cast<int64_t>(sum), call.operand<const Scale>(kScales)[channel]);
  call.operand<int16_t>(kOutput)[pixel.output + channel] =
      static_cast<int16_t>(Clamp<int32_t>(scaled, levels.min, levels.max));
}

template <typename Weight>
void ComputeFloat(const Call& call, const DepthwisePixel& pixel, uint32_t source,
                  uint32_t channel) {
  const auto& params = call.params<DepthwiseFloatParams>();
  const auto product = [](float value, float weight) { return value * weight; };
  float sum = SumOver<float, Weight>(call, pixel, source, channel, product);
  if (sizeof(Weight) == 1) sum *= call.operand<const float>(kScales)[channel * params.scale_step];
  call.operand<float>(kOutput)[pixel.output + channel] =
      Clamp(sum + BiasOf<float>(call, channel), params.min, params.max);
}

}  // namespace

DepthwisePixel::DepthwisePixel(const DepthwiseShape& shape, uint32_t index) {
  const auto& [y, x] = shape.window;
  const WindowPatch patch = PatchAt(shape.window, index);
  rows = patch.columns != 0 ? patch.rows : 0;
  columns = patch.columns;
  input.first = patch.first_pixel * shape.input_channels;
  input.step = static_cast<uint32_t>(x.dilation) * shape.input_channels;
  input.row_skip =
      static_cast<uint32_t>(y.dilation) * static_cast<uint32_t>(x.input) * shape.input_channels -
      columns * input.step;
  filter.first = patch.first_tap * shape.output_channels;
  filter.step = shape.output_channels;
  filter.row_skip = (static_cast<uint32_t>(x.taps) - columns) * filter.step;
  output = index * shape.output_channels;
}

Outcome DepthwiseInt8(Call& call) { return Convolve(call, ComputeByte<int8_t>); }
Outcome DepthwiseUint8(Call& call) { return Convolve(call, ComputeByte<uint8_t>); }
Outcome DepthwiseInt16(Call& call) { return Convolve(call, ComputeInt16); }
Outcome DepthwiseFloat32(Call& call) { return Convolve(call, ComputeFloat<float>); }
Outcome DepthwiseHybrid(Call& call) { return Convolve(call, ComputeFloat<int8_t>); }

}  // namespace midge::portable
