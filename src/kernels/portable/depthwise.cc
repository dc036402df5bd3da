#include "kernels/portable/depthwise.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/window_patch.h"

namespace midge::portable {
namespace {

using namespace matrix_operand;

// Each output is finish(channel, the sum of product(value, weight) over its window).
template <typename Value, typename Weight, typename Product, typename Finish>
MIDGE_INLINE Outcome Convolve(const Call& call, const DepthwiseShape& shape, Product product,
                              Finish finish) {
  const auto& [y, x] = shape.window;
  const uint32_t depth = shape.output_channels;
  const uint32_t column_step = static_cast<uint32_t>(x.dilation) * shape.input_channels;
  const uint32_t row_step =
      static_cast<uint32_t>(y.dilation) * static_cast<uint32_t>(x.input) * shape.input_channels;
  const auto* input = call.operand<const Value>(kInput);
  const auto* filter = call.operand<const Weight>(kFilter);
  Value* output = call.operand<Value>(kOutput) + call.begin * depth;

  for (uint32_t pixel = call.begin; pixel < call.end; ++pixel) {
    const WindowPatch patch = PatchAt(shape.window, pixel);
    for (uint32_t channel = 0; channel < depth; ++channel) {
      const uint32_t source = channel / (depth / shape.input_channels);
      decltype(product(0, 0)) sum = 0;
      for (uint32_t row = 0; row < patch.rows; ++row) {
        uint32_t value = patch.first_pixel * shape.input_channels + row * row_step + source;
        uint32_t weight = (patch.first_tap + row * static_cast<uint32_t>(x.taps)) * depth + channel;
        for (uint32_t left = patch.columns; left > 0; --left) {
          sum += product(input[value], filter[weight]);
          value += column_step;
          weight += depth;
        }
      }
      *output++ = static_cast<Value>(finish(channel, sum));
    }
  }
  return Outcome::kDone;
}

template <typename T>
T BiasOf(const Call& call, uint32_t channel) {
  const auto* bias = call.operand<const T>(kBias);
  return bias != nullptr ? bias[channel] : 0;
}

int32_t FinishByte(const Call& call, uint32_t channel, uint32_t sum) {
  const DepthwiseLevels& levels = call.params<DepthwiseIntegerParams>().levels;
  const int32_t scaled = Requantize(static_cast<int32_t>(sum + BiasOf<uint32_t>(call, channel)),
                                    call.operand<const Scale>(kScales)[channel]);
  return Clamp<int32_t>(WrappingAdd(scaled, levels.output_zero_point), levels.min, levels.max);
}

template <typename Byte>
MIDGE_INLINE Outcome ConvolveBytes(const Call& call) {
  const auto& [shape, levels] = call.params<DepthwiseIntegerParams>();
  const int32_t input_zero_point = levels.input_zero_point;
  const int32_t filter_zero_point = Byte(-1) > 0 ? levels.filter_zero_point : 0;
  // The sums are unsigned, so that they wrap.
  const auto product = [=](int32_t value, int32_t weight) {
    return static_cast<uint32_t>((value - input_zero_point) * (weight - filter_zero_point));
  };
  return Convolve<Byte, Byte>(call, shape, product, [&call](uint32_t channel, uint32_t sum) {
    return FinishByte(call, channel, sum);
  });
}

}  // namespace

Outcome DepthwiseInt8(Call& call) { return ConvolveBytes<int8_t>(call); }
Outcome DepthwiseUint8(Call& call) { return ConvolveBytes<uint8_t>(call); }

Outcome DepthwiseInt16(Call& call) {
  const auto& params = call.params<DepthwiseIntegerParams>();
  const DepthwiseLevels& levels = params.levels;
  return Convolve<int16_t, int8_t>(
      call, params.shape,
      [](int32_t value, int32_t weight) { return static_cast<uint64_t>(int64_t{value} * weight); },
      [&](uint32_t channel, uint64_t sum) {
        sum += static_cast<uint64_t>(
            WideBias(call.operand<const uint8_t>(kBias), levels.bias_bytes, channel));
        const Scale scale = call.operand<const Scale>(kScales)[channel];
        return Clamp<int32_t>(RequantizeWide(static_cast<int64_t>(sum), scale), levels.min,
                              levels.max);
      });
}

Outcome DepthwiseFloat32(Call& call) {
  const auto& params = call.params<DepthwiseFloatParams>();
  return Convolve<float, float>(
      call, params.shape, [](float value, float weight) { return value * weight; },
      [&](uint32_t channel, float sum) {
        return Clamp(sum + BiasOf<float>(call, channel), params.min, params.max);
      });
}

Outcome DepthwiseHybrid(Call& call) {
  const auto& params = call.params<DepthwiseFloatParams>();
  return Convolve<float, int8_t>(
      call, params.shape, [](float value, float weight) { return value * weight; },
      [&](uint32_t channel, float sum) {
        const float scale = call.operand<const float>(kScales)[channel * params.scale_step];
        return Clamp(sum * scale + BiasOf<float>(call, channel), params.min, params.max);
      });
}

}  // namespace midge::portable
