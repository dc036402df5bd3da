#include "kernels/portable/spectrum.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/audio_math.h"

namespace midge::portable {

Outcome SignalWindow(Call& call) {
  const SignalWindowParams params = call.params<SignalWindowParams>();
  const auto* input = call.operand<const int16_t>(0);
  const auto* weights = call.operand<const int16_t>(1);
  auto* output = call.operand<int16_t>(2);
  for (uint32_t row = 0; row < params.rows; ++row) {
    for (uint32_t i = 0; i < params.size; ++i) {
      const int32_t weighted = *input++ * weights[i] >> params.shift;
      *output++ = static_cast<int16_t>(Clamp<int32_t>(weighted, INT16_MIN, INT16_MAX));
    }
  }
  return Outcome::kDone;
}

Outcome FftAutoScale(Call& call) {
  const uint32_t count = call.params<FftAutoScaleParams>().count;
  const auto* input = call.operand<const int16_t>(0);
  auto* output = call.operand<int16_t>(1);
  // As in TFLM the peak has 16 bits, so -32768 wraps it and makes it forget what came before.
  int16_t peak = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (input[i] > peak) {
      peak = input[i];
    } else if (-input[i] > peak) {
      peak = static_cast<int16_t>(-input[i]);
    }
  }
  const auto shift =
      static_cast<int32_t>(peak > 0 ? 15 - BitLength(static_cast<uint32_t>(peak)) : 0);
  for (uint32_t i = 0; i < count; ++i) {
    output[i] = static_cast<int16_t>(WrappingShiftLeft(input[i], shift));
  }
  *call.operand<int32_t>(2) = shift;
  return Outcome::kDone;
}

Outcome Energy(Call& call) {
  const EnergyParams params = call.params<EnergyParams>();
  const auto* bin = call.operand<const int16_t>(0);
  auto* output = call.operand<uint32_t>(1);
  for (uint32_t i = 0; i < params.bins; ++i, bin += 2) {
    const auto energy = static_cast<uint32_t>(WrappingAdd(bin[0] * bin[0], bin[1] * bin[1]));
    output[i] = i - params.start < params.end - params.start ? energy : 0;
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
