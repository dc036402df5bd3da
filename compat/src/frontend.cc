// From samples to features.
#include "frontend.h"

#include <string.h>

#include "kernels/fixed_point.h"
#include "kernels/portable/fft.h"

namespace midge::tflm {
namespace {

using Bin = portable::Complex<int16_t>;

// Returns the bits by which the frame was shifted up, to make the most of the FFT's range.
uint32_t TransformFrame(FrontendState& state) {
  auto& window = state.window;
  int16_t peak = 0;
  for (size_t i = 0; i < window.size; ++i) {
    const auto sample =
        static_cast<int16_t>(window.input[i] * window.coefficients[i] >> kWindowBits);
    window.output[i] = sample;
    // As in TFLM, -32768 wraps and does not count.
    peak = Max(peak, static_cast<int16_t>(sample < 0 ? -sample : sample));
  }
  const uint32_t shift = 15 - portable::BitLength(static_cast<uint32_t>(peak));
  for (size_t i = 0; i < window.size; ++i) {
    window.output[i] = static_cast<int16_t>(static_cast<uint32_t>(window.output[i]) << shift);
  }
  portable::RealFft<int16_t>({state.fft.table, static_cast<uint32_t>(state.fft.fft_size)},
                             window.output, static_cast<uint32_t>(window.size),
                             static_cast<Bin*>(state.fft.spectrum));
  return shift;
}

uint32_t ReduceNoise(FrontendState& state, int channel, uint32_t signal) {
  auto& noise = state.noise_reduction;
  const uint32_t share = channel % 2 == 0 ? noise.even_smoothing : noise.odd_smoothing;
  const uint32_t scaled = signal << noise.smoothing_bits;
  uint32_t& estimate = noise.estimate[channel];
  estimate = static_cast<uint32_t>(
      (uint64_t{scaled} * share + uint64_t{estimate} * ((1U << kShareBits) - share)) >> kShareBits);
  const auto least =
      static_cast<uint32_t>(uint64_t{signal} * noise.min_signal_remaining >> kShareBits);
  return Max((scaled - Min(estimate, scaled)) >> noise.smoothing_bits, least);
}

uint16_t FeatureOf(FrontendState& state, int channel, uint32_t amplitude) {
  uint32_t value = ReduceNoise(state, channel, amplitude);
  const auto& gain = state.pcan_gain_control;
  if (gain.enable_pcan != 0) {
    value = portable::NormalizeAmplitude(value, state.noise_reduction.estimate[channel],
                                         gain.gain_lut, static_cast<uint32_t>(gain.snr_shift));
  }
  if (state.log_scale.enable_log != 0) {
    const int bits = CorrectionBits(state.fft.fft_size);
    value = bits < 0 ? value >> -bits : value << bits;
    value = value > 1 ? portable::ScaledLog(value, 1U << state.log_scale.scale_shift) : 0;
  }
  return static_cast<uint16_t>(Min<uint32_t>(value, UINT16_MAX));
}

// A channel is one band under its rising weights, and the next under its falling ones.
void ComputeFeatures(FrontendState& state, uint32_t shift) {
  const auto& bank = state.filterbank;
  const auto* spectrum = static_cast<const Bin*>(state.fft.spectrum);
  uint64_t rising = 0;
  for (int band = 0; band <= bank.num_channels; ++band) {
    uint64_t sum = rising;
    rising = 0;
    for (uint32_t bin = bank.band_starts[band]; bin < bank.band_starts[band + 1]; ++bin) {
      const int64_t energy =
          WrappingAdd(spectrum[bin].re * spectrum[bin].re, spectrum[bin].im * spectrum[bin].im);
      sum += static_cast<uint64_t>(bank.weights[2 * bin] * energy);
      rising += static_cast<uint64_t>(bank.weights[2 * bin + 1] * energy);
    }
    if (band == 0) continue;
    bank.features[band - 1] = FeatureOf(state, band - 1, portable::RoundedSquareRoot(sum) >> shift);
  }
}

}  // namespace
}  // namespace midge::tflm

FrontendOutput FrontendProcessSamples(FrontendState* state, const int16_t* samples,
                                      size_t num_samples, size_t* num_samples_read) {
  auto& window = state->window;
  // A state whose set-up failed drops its samples, so that the caller's loop ends.
  *num_samples_read = num_samples;
  if (window.size == 0 || num_samples == 0) return {nullptr, 0};
  *num_samples_read = midge::Min(num_samples, window.size - window.input_used);
  memcpy(window.input + window.input_used, samples, *num_samples_read * sizeof *samples);
  window.input_used += *num_samples_read;
  if (window.input_used < window.size) return {nullptr, 0};

  midge::tflm::ComputeFeatures(*state, midge::tflm::TransformFrame(*state));
  window.input_used -= window.step;
  memmove(window.input, window.input + window.step, window.input_used * sizeof *samples);
  return {state->filterbank.features, static_cast<size_t>(state->filterbank.num_channels)};
}

void FrontendReset(FrontendState* state) {
  state->window.input_used = 0;
  for (int i = 0; i < state->filterbank.num_channels; ++i) state->noise_reduction.estimate[i] = 0;
}
