// A sound that crosses the front end's whole range, and a digest of the features that it gives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tensorflow/lite/experimental/microfrontend/lib/frontend_util.h"

// Noise and a square wave, from silence to clipping.
inline std::vector<int16_t> TestSound() {
  std::vector<int16_t> sound;
  uint32_t noise = 1;
  for (int i = 0; i < 20000; ++i) {
    noise = noise * 1664525 + 1013904223;
    const int level = i / 1000 % 3 == 2 ? 0 : 1 << i / 1200;
    const int sample =
        static_cast<int>(noise >> 8) % std::max(level, 1) + (i / 7 % 2 != 0 ? level : -level);
    sound.push_back(static_cast<int16_t>(std::clamp(sample, -32768, 32767)));
  }
  return sound;
}

// Variant 0 is the default configuration.
inline uint32_t DigestOfFeatures(int variant) {
  FrontendConfig config;
  FrontendFillConfigWithDefaults(&config);
  config.window.size_ms += 5 * (variant % 4);
  config.filterbank.num_channels += 8 * variant;
  config.pcan_gain_control.enable_pcan = variant % 2;
  config.log_scale.enable_log = variant % 5 != 4;
  if (variant % 3 == 2) config.filterbank.upper_band_limit = 3800;
  FrontendState state;
  if (FrontendPopulateState(&config, &state, variant % 3 == 2 ? 8000 : 16000) == 0) return 0;
  const std::vector<int16_t> sound = TestSound();
  uint32_t digest = 1;
  for (size_t done = 0, read = 0; done < sound.size(); done += read) {
    const FrontendOutput frame = FrontendProcessSamples(
        &state, &sound[done], std::min<size_t>(sound.size() - done, 333), &read);
    for (size_t i = 0; i < frame.size; ++i) digest = digest * 31 + frame.values[i];
    if (done < 9000 && done + read >= 9000) FrontendReset(&state);
  }
  FrontendFreeStateContents(&state);
  return digest;
}
