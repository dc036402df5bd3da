#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

struct Sound {
  size_t rate = 0;  // In Hz.
  size_t channels = 0;
  std::string encoding;        // Such as "Signed 16 bit PCM".
  std::vector<float> samples;  // Interleaved; full scale is from -1 to 1.

  size_t frames() const { return samples.size() / channels; }
};

bool HasWavMagic(std::string_view file);

// Whether a WAV file ends before its header says, which the decoder passes over.
bool IsCutWav(std::string_view file);

// Errors start with `name`.
Sound DecodeSound(std::string_view file, std::string_view name);

// With a windowed sinc filter.
Sound Resampled(const Sound& sound, size_t rate, std::string_view name);

// The mean of the channels.
Sound MixedToMono(const Sound& sound);

}  // namespace midge::host
