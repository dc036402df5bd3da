#include "kernels/portable/l2_normalize.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/elementary.h"
#include "kernels/portable/fixed_math.h"

namespace midge::portable {
namespace {

// Flipping the top bit turns uint8 into int8 less 128, and back.
MIDGE_NOINLINE Outcome NormalizeBytes(const Call& call, uint8_t flip) {
  constexpr int32_t kOutputBits = 7;
  const auto& params = call.params<L2NormalizeParams>();
  const int32_t zero_point = params.input_zero_point - flip;
  for (uint32_t first = 0; first < params.count; first += params.depth) {
    const uint8_t* input = call.operand<const uint8_t>(0) + first;
    uint8_t* output = call.operand<uint8_t>(1) + first;
    const auto value = [&](uint32_t i) {
      return static_cast<int8_t>(input[i] ^ flip) - zero_point;
    };
    int32_t squares = 0;
    for (uint32_t i = 0; i < params.depth; ++i) squares = WrappingAdd(squares, value(i) * value(i));
    // TFLM takes a sum that has wrapped below 0 as it takes 0.
    Scale scale = InverseSquareRoot(Max<int32_t>(squares, 0));
    scale.shift += kOutputBits;
    for (uint32_t i = 0; i < params.depth; ++i) {
      const int32_t scaled = Clamp<int32_t>(Requantize(value(i), scale), INT8_MIN, INT8_MAX);
      output[i] = static_cast<uint8_t>(scaled ^ flip);
    }
  }
  return Outcome::kDone;
}

}  // namespace

Outcome L2NormalizeInt8(Call& call) { return NormalizeBytes(call, 0); }
Outcome L2NormalizeUint8(Call& call) { return NormalizeBytes(call, 0x80); }

Outcome L2NormalizeFloat32(Call& call) {
  constexpr float kLeastLength = 1e-6F;
  const auto& params = call.params<L2NormalizeParams>();
  for (uint32_t first = 0; first < params.count; first += params.depth) {
    const float* input = call.operand<const float>(0) + first;
    float* output = call.operand<float>(1) + first;
    float squares = 0;
    for (uint32_t i = 0; i < params.depth; ++i) squares += input[i] * input[i];
    const float length = Max(SquareRoot(squares), kLeastLength);
    for (uint32_t i = 0; i < params.depth; ++i) output[i] = input[i] / length;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
