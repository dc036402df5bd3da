#include "kernels/portable/svdf.h"

#include "kernels/portable/float_math.h"

namespace midge::portable {
namespace {

using namespace svdf_operand;

float Activate(const SvdfFloatParams& params, float value) {
  if (params.curve == SvdfFloatParams::kTanh) return Tanh(value);
  if (params.curve == SvdfFloatParams::kSignBit) return (FloatBits(value) & kSignBit) != 0 ? 1 : 0;
  return Clamp(value, params.min, params.max);
}

// Moves a filter's memory on by one feature, and returns its weighted sum.
template <typename T>
MIDGE_INLINE int32_t Remember(void* state, const void* time_weights, uint32_t count,
                              int32_t feature, int32_t zero_point) {
  constexpr int32_t kMax = (1 << (8 * sizeof(T) - 1)) - 1;
  T* memory = static_cast<T*>(state);
  const T* weights = static_cast<const T*>(time_weights);
  // TFLM clamps before it adds the zero point, so this may wrap.
  const auto newest = static_cast<T>(Clamp<int32_t>(feature, -kMax - 1, kMax) + zero_point);
  int32_t sum = 0;
  for (uint32_t i = 0; i < count; ++i) {
    memory[i] = i + 1 < count ? memory[i + 1] : newest;
    sum = WrappingAdd(sum, WrappingMul(memory[i] - zero_point, weights[i]));
  }
  return sum;
}

}  // namespace

Outcome SvdfFloat32(Call& call) {
  const auto& params = call.params<SvdfFloatParams>();
  const SvdfShape& shape = params.shape;
  const auto* input = call.operand<const float>(kInput);
  const auto* bias = call.operand<const float>(kBias);
  auto* memory = call.operand<float>(kState);
  auto* output = call.operand<float>(kOutput);
  for (uint32_t batch = 0; batch < shape.batches; ++batch, input += shape.depth) {
    const auto* feature_weights = call.operand<const float>(kFeatureWeights);
    const auto* time_weights = call.operand<const float>(kTimeWeights);
    for (uint32_t unit = 0; unit < shape.units; ++unit) {
      float sum = bias != nullptr ? bias[unit] : 0;
      for (uint32_t filter = 0; filter < shape.rank; ++filter) {
        float feature = 0;
        const float* value = input;
        do {
          feature += *feature_weights++ * *value;
        } while (++value != input + shape.depth);
        for (uint32_t left = shape.memory; --left != 0; ++memory) {
          *memory = memory[1];
          sum += *time_weights++ * *memory;
        }
        *memory++ = feature;
        sum += *time_weights++ * feature;
      }
      *output++ = Activate(params, sum);
    }
  }
  return Outcome::kDone;
}

Outcome SvdfInt8(Call& call) {
  const auto& params = call.params<SvdfIntegerParams>();
  const SvdfShape& shape = params.shape;
  const uint32_t memory_bytes = shape.memory * params.state_bytes;
  const auto* input = call.operand<const int8_t>(kInput);
  const auto* bias = call.operand<const int32_t>(kBias);
  auto* memory = call.operand<uint8_t>(kState);
  auto* output = call.operand<int8_t>(kOutput);
  for (uint32_t batch = 0; batch < shape.batches; ++batch, input += shape.depth) {
    const auto* feature_weights = call.operand<const int8_t>(kFeatureWeights);
    const auto* time_weights = call.operand<const uint8_t>(kTimeWeights);
    for (uint32_t unit = 0; unit < shape.units; ++unit) {
      int32_t sum = bias != nullptr ? bias[unit] : 0;
      for (uint32_t filter = 0; filter < shape.rank; ++filter) {
        int32_t feature = 0;
        for (uint32_t i = 0; i < shape.depth; ++i) {
          feature = WrappingAdd(feature, *feature_weights++ * (input[i] - params.input_zero_point));
        }
        feature = Requantize(feature, params.to_state);
        const int32_t zero_point = params.state_zero_point;
        sum = WrappingAdd(
            sum, params.state_bytes == 1
                     ? Remember<int8_t>(memory, time_weights, shape.memory, feature, zero_point)
                     : Remember<int16_t>(memory, time_weights, shape.memory, feature, zero_point));
        memory += memory_bytes;
        time_weights += memory_bytes;
      }
      const int32_t level =
          WrappingAdd(Requantize(sum, params.to_output), params.output_zero_point);
      *output++ = static_cast<int8_t>(Clamp<int32_t>(level, INT8_MIN, INT8_MAX));
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
