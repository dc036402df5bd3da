#include "kernels/portable/spectrum.h"

#include "kernels/fixed_point.h"
#include "kernels/portable/audio_math.h"
#include "kernels/portable/copy.h"
#include "kernels/signal_operands.h"

namespace midge::portable {

using namespace signal_operand;

Outcome SignalWindow(Call& call) {
  const SignalWindowParams params = call.params<SignalWindowParams>();
  const auto* input = call.operand<const int16_t>(kInput);
  const auto* weights = call.operand<const int16_t>(kSecondInput);
  auto* output = call.operand<int16_t>(kOutput);
  for (uint32_t row = 0; row < params.rows; ++row) {
    const int16_t* weight = weights;
    do {
      const int32_t weighted = *input++ * *weight++ >> params.shift;
      *output++ = static_cast<int16_t>(Clamp<int32_t>(weighted, INT16_MIN, INT16_MAX));
    } while (weight != weights + params.size);
  }
  return Outcome::kDone;
}

Outcome FftAutoScale(Call& call) {
  const uint32_t count = call.params<FftAutoScaleParams>().count;
  const auto* input = call.operand<const int16_t>(kInput);
  auto* output = call.operand<int16_t>(kOutput);
  // As in TFLM the peak has 16 bits, so -32768 wraps it and makes it forget what came before.
  int32_t peak = 0;
  const int16_t* sample = input;
  do {
    const int32_t value = *sample;
    const int32_t candidate = value > peak ? value : -value;
    if (candidate > peak) peak = static_cast<int16_t>(candidate);
  } while (++sample != input + count);
  const auto shift =
      static_cast<int32_t>(peak > 0 ? 15 - BitLength(static_cast<uint32_t>(peak)) : 0);
  do {
    *output++ = static_cast<int16_t>(WrappingShiftLeft(*input, shift));
  } while (++input != sample);
  *call.operand<int32_t>(kSecondOutput) = shift;
  return Outcome::kDone;
}

Outcome Energy(Call& call) {
  const EnergyParams params = call.params<EnergyParams>();
  const auto* bin = call.operand<const int16_t>(kInput) + 2 * params.start;
  auto* output = call.operand<uint32_t>(kOutput);
  FillBytes(output, 0, 4 * params.bins);
  for (uint32_t i = params.start; i < params.end; ++i, bin += 2) {
    output[i] = static_cast<uint32_t>(WrappingAdd(bin[0] * bin[0], bin[1] * bin[1]));
  }
  return Outcome::kDone;
}

}  // namespace midge::portable
