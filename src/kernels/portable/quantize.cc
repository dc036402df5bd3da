#include "kernels/portable/quantize.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/float_math.h"
#include "kernels/portable/map.h"
#include "kernels/small_build.h"

namespace midge::portable {
namespace {

// TFLM multiplies in double, which is exact here, and rounds once: so does a float product.
template <typename T, bool kUnrolled>
MIDGE_INLINE Outcome Dequantize(Call& call) {
  const auto& params = call.params<QuantizeParams>();
  const float scale = params.scale;
  const int32_t zero_point = params.zero_point;
  const auto* input = FirstInRange<const T>(call, 0);
  auto* output = FirstInRange<float>(call, 1);
  const uint32_t count = CountInRange(call);
  const float* const end = output + count;
  for (uint32_t single = kUnrolled ? count % 4 : count; single != 0; --single) {
    *output++ = scale * static_cast<float>(*input++ - zero_point);
  }
  if (!kUnrolled || output == end) return Outcome::kDone;
  do {
    const int32_t values[] = {input[0], input[1], input[2], input[3]};
    output[0] = scale * static_cast<float>(values[0] - zero_point);
    output[1] = scale * static_cast<float>(values[1] - zero_point);
    output[2] = scale * static_cast<float>(values[2] - zero_point);
    output[3] = scale * static_cast<float>(values[3] - zero_point);
    input += 4, output += 4;
  } while (output != end);
  return Outcome::kDone;
}

}  // namespace

int32_t QuantizeOne(const QuantizeParams& params, float value) {
  const float steps = value / params.scale;
  // Doubling is exact, and keeps the bit that decides the rounding.
  const int32_t halves = Within(steps, 65536) ? static_cast<int32_t>(2 * steps)
                         : steps > 0          ? 131072
                         : steps < 0          ? -131072
                                              : 0;
  const int32_t high = params.type == Integer::kInt16  ? INT16_MAX
                       : params.type == Integer::kInt8 ? INT8_MAX
                                                       : UINT8_MAX;
  const int32_t low = params.type == Integer::kUint8 ? 0 : ~high;
  return Clamp<int32_t>(halves - halves / 2 + params.zero_point, low, high);
}

Outcome Quantize(Call& call) {
  const auto& params = call.params<QuantizeParams>();
  const auto* input = call.operand<const float>(0);
  auto* output = call.operand<void>(1);
  for (uint32_t index = call.begin; index < call.end; ++index) {
    StoreInteger(output, index, params.type, QuantizeOne(params, input[index]));
  }
  return Outcome::kDone;
}

Outcome DequantizeInt8(Call& call) { return Dequantize<int8_t, !kSmallBuild>(call); }
Outcome DequantizeUint8(Call& call) { return Dequantize<uint8_t, false>(call); }
Outcome DequantizeInt16(Call& call) { return Dequantize<int16_t, false>(call); }

Outcome DequantizeChannels(Call& call) {
  const auto& params = call.params<DequantizeChannelsParams>();
  const auto* input = call.operand<const uint8_t>(0);
  auto* output = call.operand<float>(1);
  const auto* scales = call.operand<const float>(2);
  for (uint32_t index = call.begin, run = index / params.run; index < call.end; ++run) {
    const float scale = scales[run % params.channels];
    for (const uint32_t end = Min((run + 1) * params.run, call.end); index != end; ++index) {
      const int32_t value = params.packed != 0
                                ? ((input[index / 2] >> index % 2 * 4 & 15) ^ 8) - 8
                                : static_cast<int32_t>(LoadInteger(input, index, params.type));
      output[index] = scale * static_cast<float>(value - params.zero_point);
    }
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
