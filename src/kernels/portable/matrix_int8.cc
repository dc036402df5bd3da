#include "kernels/portable/matrix_int8.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
namespace {

using namespace matrix_operand;

int32_t AddProducts(int32_t sum, const int8_t* input, int32_t input_zero_point,
                    const int8_t* filter, int32_t filter_zero_point, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    sum = WrappingAdd(sum, (input[i] - input_zero_point) * (filter[i] - filter_zero_point));
  }
  return sum;
}

int8_t Finish(int32_t sum, Scale scale, const Int8Levels& levels) {
  const int32_t value = WrappingAdd(Requantize(sum, scale), levels.output_zero_point);
  return static_cast<int8_t>(Clamp<int32_t>(value, levels.min, levels.max));
}

// `image` points at the first channel of the filter's group.
int32_t SumOverWindow(const ConvInt8Params& params, const int8_t* image, const int8_t* filter,
                      int32_t top, int32_t left) {
  const auto& [y, x] = params.shape.window;
  const uint32_t channels = params.shape.input_channels;
  const uint32_t depth = channels / params.shape.groups;
  int32_t sum = 0;
  for (int32_t tap_y = 0; tap_y < y.taps; ++tap_y) {
    for (int32_t tap_x = 0; tap_x < x.taps; ++tap_x, filter += depth) {
      const int32_t row = top + tap_y * y.dilation;
      const int32_t column = left + tap_x * x.dilation;
      if (row < 0 || row >= y.input || column < 0 || column >= x.input) continue;
      const int8_t* pixel = image + static_cast<uint32_t>(row * x.input + column) * channels;
      sum = AddProducts(sum, pixel, params.levels.input_zero_point, filter, 0, depth);
    }
  }
  return sum;
}

}  // namespace

Outcome ConvInt8(Call& call) {
  const auto& params = call.params<ConvInt8Params>();
  const ConvShape& shape = params.shape;
  const auto& [y, x] = shape.window;
  const auto* bias = call.operand<const int32_t>(kBias);
  const uint32_t depth = shape.input_channels / shape.groups;
  const uint32_t filter_size = static_cast<uint32_t>(y.taps * x.taps) * depth;
  const uint32_t image_size = static_cast<uint32_t>(y.input * x.input) * shape.input_channels;
  int8_t* output = call.operand<int8_t>(kOutput) + call.begin * shape.output_channels;

  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel) {
    const int32_t row = static_cast<int32_t>(pixel) / x.output;
    const int32_t top = row % y.output * y.stride - y.padding;
    const int32_t left = static_cast<int32_t>(pixel) % x.output * x.stride - x.padding;
    const int8_t* image =
        call.operand<const int8_t>(kInput) + static_cast<uint32_t>(row / y.output) * image_size;
    for (uint32_t channel = 0; channel < shape.output_channels; ++channel) {
      const uint32_t group = channel / (shape.output_channels / shape.groups);
      const int8_t* filter = call.operand<const int8_t>(kFilter) + channel * filter_size;
      const int32_t sum = SumOverWindow(params, image + group * depth, filter, top, left);
      *output++ = Finish(WrappingAdd(sum, bias != nullptr ? bias[channel] : 0),
                         call.operand<const Scale>(kScales)[channel], params.levels);
    }
  }
  return Outcome::kDone;
}

Outcome DenseInt8(Call& call) {
  const auto& params = call.params<DenseInt8Params>();
  const auto [depth, units] = params.shape;
  const auto* bias = call.operand<const int32_t>(kBias);
  for (uint32_t index = call.begin; index < call.end; ++index) {
    const uint32_t unit = index % units;
    const int32_t sum = AddProducts(
        bias != nullptr ? bias[unit] : 0,
        call.operand<const int8_t>(kInput) + index / units * depth, params.levels.input_zero_point,
        call.operand<const int8_t>(kFilter) + unit * depth, params.filter_zero_point, depth);
    call.operand<int8_t>(kOutput)[index] =
        Finish(sum, call.operand<const Scale>(kScales)[unit * params.scale_step], params.levels);
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
