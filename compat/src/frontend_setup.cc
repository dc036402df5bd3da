// The front end's tables. They come from the C library's float functions, as TFLM's do.
#include <math.h>

#include "frontend.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/fft_table.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace midge::tflm {
namespace {

using Table = portable::FftTable<int16_t>;

constexpr uint64_t kMaxWindow = 32768;
constexpr int kMaxChannels = 1024;

bool Refuse(const char* why) {
  MicroPrintf("The audio front end cannot be set up: %s.", why);
  return false;
}

uint64_t Samples(size_t milliseconds, int sample_rate) {
  return uint64_t{Min<size_t>(milliseconds, UINT32_MAX)} *
         static_cast<uint64_t>(Max(sample_rate, 0)) / 1000;
}

bool IsShare(float value) { return value >= 0 && value <= 1; }

// Fills in the sizes. Returns what is wrong, or null.
const char* Measure(const FrontendConfig& config, int sample_rate, FrontendState& state) {
  const uint64_t size = Samples(config.window.size_ms, sample_rate);
  const uint64_t step = Samples(config.window.step_size_ms, sample_rate);
  if (size < 4 || size > kMaxWindow) return "the window must hold from 4 to 32768 samples";
  if (step == 0 || step > size) return "the step must be from one sample to the window's size";
  state.window.size = static_cast<size_t>(size);
  state.window.step = static_cast<size_t>(step);
  state.fft.fft_size = size_t{1} << portable::BitLength(static_cast<uint32_t>(size) - 1);

  const FilterbankConfig& bank = config.filterbank;
  if (bank.num_channels < 1 || bank.num_channels > kMaxChannels)
    return "it takes 1 to 1024 channels";
  if (!(bank.lower_band_limit >= 0 && bank.lower_band_limit < bank.upper_band_limit &&
        bank.upper_band_limit * 2 <= static_cast<float>(sample_rate))) {
    return "the band limits must rise from 0 or more to below half the sample rate";
  }
  state.filterbank.num_channels = bank.num_channels;

  const NoiseReductionConfig& noise = config.noise_reduction;
  if (!IsShare(noise.even_smoothing) || !IsShare(noise.odd_smoothing) ||
      !IsShare(noise.min_signal_remaining)) {
    return "the noise reduction's shares must be from 0 to 1";
  }
  const auto is_shift = [](int64_t bits) { return bits >= 0 && bits < 32; };
  const int correction = CorrectionBits(state.fft.fft_size);
  const PcanGainControlConfig& gain = config.pcan_gain_control;
  const bool gain_fits = is_shift(gain.gain_bits) && gain.gain_bits - correction >= 12 &&
                         is_shift(int64_t{noise.smoothing_bits} - correction);
  if (!is_shift(noise.smoothing_bits) || (gain.enable_pcan != 0 && !gain_fits) ||
      (config.log_scale.enable_log != 0 && !is_shift(config.log_scale.scale_shift))) {
    return "smoothing_bits, gain_bits or scale_shift leads to a shift outside 0 to 31";
  }
  return nullptr;
}

// With null memory it only counts.
size_t LayOut(FrontendState& state, void* memory) {
  size_t used = 0;
  const auto take = [&](auto*& pointer, size_t bytes) {
    void* place = memory != nullptr ? static_cast<uint8_t*>(memory) + used : nullptr;
    pointer = static_cast<decltype(+pointer)>(place);
    used += RoundUp(static_cast<uint32_t>(bytes), 4);
  };
  const size_t bins = state.fft.fft_size / 2 + 1;
  const auto channels = static_cast<size_t>(state.filterbank.num_channels);
  take(state.window.coefficients, state.window.size * 2);
  take(state.window.input, state.window.size * 2);
  take(state.window.output, state.window.size * 2);
  take(state.fft.table, Table::Bytes(static_cast<uint32_t>(state.fft.fft_size)));
  take(state.fft.spectrum, bins * 4);
  take(state.filterbank.band_starts, (channels + 2) * 2);
  take(state.filterbank.weights, bins * 4);
  take(state.filterbank.features, channels * 2);
  take(state.noise_reduction.estimate, channels * 4);
  take(state.pcan_gain_control.gain_lut, portable::kGainCurveSize * 2);
  return used;
}

int16_t ToFixed(float real, int bits) {
  const float level = floorf(real * static_cast<float>(1 << bits) + 0.5F);
  return static_cast<int16_t>(level > INT16_MIN ? Min(level, float{INT16_MAX}) : INT16_MIN);
}

void FillHannWindow(FrontendState& state) {
  const float step = 6.28318530717958647692F / static_cast<float>(state.window.size);
  for (size_t i = 0; i < state.window.size; ++i) {
    const float cosine = cosf(step * (static_cast<float>(i) + 0.5F));
    state.window.coefficients[i] = ToFixed(0.5F - 0.5F * cosine, kWindowBits);
  }
}

float Mel(float hertz) { return Unfused(1127.0F * log1pf(hertz / 700.0F)); }

bool FillBands(const FilterbankConfig& config, int sample_rate, FrontendState& state) {
  auto& bank = state.filterbank;
  const auto last_bin = static_cast<uint32_t>(state.fft.fft_size / 2);
  const float hertz_per_bin = 0.5F * static_cast<float>(sample_rate) / static_cast<float>(last_bin);
  const float lowest = Mel(config.lower_band_limit);
  const float spacing =
      (Mel(config.upper_band_limit) - lowest) / static_cast<float>(bank.num_channels + 1);
  auto bin = static_cast<uint32_t>(1.5F + config.lower_band_limit / hertz_per_bin);
  float start = lowest;
  for (int band = 0; band <= bank.num_channels; ++band) {
    const float end = lowest + Unfused(spacing * static_cast<float>(band + 1));
    bank.band_starts[band] = static_cast<uint16_t>(bin);
    for (; bin <= last_bin; ++bin) {
      const float mel = Mel(static_cast<float>(bin) * hertz_per_bin);
      if (mel > end) break;
      const float falling = (end - mel) / (end - start);
      bank.weights[2 * bin] = ToFixed(falling, kWeightBits);
      bank.weights[2 * bin + 1] = ToFixed(1.0F - falling, kWeightBits);
    }
    start = end;
  }
  bank.band_starts[bank.num_channels + 1] = static_cast<uint16_t>(bin);
  return bin <= last_bin || Refuse("the upper band limit must be below half the sample rate");
}

// audio_math.h gives the curve's layout.
void FillGainCurve(const PcanGainControlConfig& config, int noise_bits, int16_t* curve) {
  const auto gain_at = [&](uint32_t noise) -> int32_t {
    const float level = static_cast<float>(noise) / static_cast<float>(1U << noise_bits);
    const float gain =
        static_cast<float>(1U << config.gain_bits) * powf(level + config.offset, -config.strength);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): TFLM's table is rounded this way.
    return gain >= 0 && gain <= INT16_MAX ? static_cast<int32_t>(gain + 0.5F) : INT16_MAX;
  };
  curve[0] = static_cast<int16_t>(gain_at(0));
  curve[1] = static_cast<int16_t>(gain_at(1));
  for (uint32_t octave = 1; octave < 32; ++octave) {
    const uint32_t low = 1U << octave;
    const int32_t first = gain_at(low);
    const int32_t to_middle = gain_at(low + low / 2) - first;
    const int32_t to_end = gain_at(octave == 31 ? UINT32_MAX : 2 * low) - first;
    int16_t* parabola = curve + 4 * octave - 2;
    parabola[0] = static_cast<int16_t>(first);
    parabola[1] = static_cast<int16_t>(4 * to_middle - to_end);
    parabola[2] = static_cast<int16_t>(2 * to_end - 4 * to_middle);
  }
}

bool Populate(const FrontendConfig& config, FrontendState& state, int sample_rate, void* memory,
              size_t size) {
  // MidgeFrontendBytes has said why, if the size came from it.
  if (const char* fault = Measure(config, sample_rate, state)) return size != 0 && Refuse(fault);
  if (memory == nullptr || reinterpret_cast<uintptr_t>(memory) % 4 != 0 ||
      size < LayOut(state, nullptr)) {
    return Refuse("it needs MidgeFrontendBytes() of memory, aligned to 4 bytes");
  }
  LayOut(state, memory);
  FillHannWindow(state);
  Table::Fill(state.fft.table, static_cast<uint32_t>(state.fft.fft_size),
              portable::FftDirection::kForward);

  const NoiseReductionConfig& noise = config.noise_reduction;
  const auto share = [](float real) { return static_cast<uint16_t>(real * (1 << kShareBits)); };
  state.noise_reduction.smoothing_bits = noise.smoothing_bits;
  state.noise_reduction.even_smoothing = share(noise.even_smoothing);
  state.noise_reduction.odd_smoothing = share(noise.odd_smoothing);
  state.noise_reduction.min_signal_remaining = share(noise.min_signal_remaining);

  auto& gain = state.pcan_gain_control;
  gain.enable_pcan = config.pcan_gain_control.enable_pcan;
  if (gain.enable_pcan != 0) {
    const int correction = CorrectionBits(state.fft.fft_size);
    gain.snr_shift = config.pcan_gain_control.gain_bits - correction - 12;
    FillGainCurve(config.pcan_gain_control, noise.smoothing_bits - correction, gain.gain_lut);
  }
  state.log_scale = config.log_scale;
  FrontendReset(&state);
  return FillBands(config.filterbank, sample_rate, state);
}

}  // namespace
}  // namespace midge::tflm

void FrontendFillConfigWithDefaults(FrontendConfig* config) {
  *config = {{25, 10}, {32, 7500, 125, 7}, {10, 0.025F, 0.06F, 0.05F}, {0, 0.95F, 80, 21}, {1, 6}};
}

size_t MidgeFrontendBytes(const FrontendConfig* config, int sample_rate) {
  FrontendState state{};
  const char* fault = midge::tflm::Measure(*config, sample_rate, state);
  if (fault == nullptr) return midge::tflm::LayOut(state, nullptr);
  midge::tflm::Refuse(fault);
  return 0;
}

int MidgeFrontendPopulateState(const FrontendConfig* config, FrontendState* state, int sample_rate,
                               void* memory, size_t size) {
  *state = {};
  if (midge::tflm::Populate(*config, *state, sample_rate, memory, size)) return 1;
  *state = {};
  return 0;
}
