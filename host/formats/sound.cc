#include "formats/sound.h"

#include <samplerate.h>
#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr double kMaxSamples = 1 << 26;

// A file in memory, as libsndfile reads one.
struct Cursor {
  std::string_view file;
  sf_count_t position = 0;

  static Cursor& Of(void* context) { return *static_cast<Cursor*>(context); }
  static sf_count_t Length(void* context) {
    return static_cast<sf_count_t>(Of(context).file.size());
  }
  static sf_count_t Tell(void* context) { return Of(context).position; }
  static sf_count_t Seek(sf_count_t offset, int whence, void* context) {
    const sf_count_t origin = whence == SEEK_SET   ? 0
                              : whence == SEEK_CUR ? Tell(context)
                                                   : Length(context);
    const sf_count_t bounded = std::clamp(offset, -origin, Length(context) - origin);
    return Of(context).position = origin + bounded;
  }
  static sf_count_t Read(void* to, sf_count_t bytes, void* context) {
    const size_t count = Of(context).file.copy(static_cast<char*>(to), bytes, Tell(context));
    Of(context).position += static_cast<sf_count_t>(count);
    return static_cast<sf_count_t>(count);
  }
};

void RequireFewSamples(double count, std::string_view name) {
  if (count <= kMaxSamples) return;
  Fail("{} has more than the limit of {} samples. Split it.", name,
       Grouped(static_cast<uint64_t>(kMaxSamples)));
}

}  // namespace

bool HasWavMagic(std::string_view file) { return file.size() >= 12 && file.substr(8, 4) == "WAVE"; }

bool IsCutWav(std::string_view file) {
  // A recorder that writes to a pipe cannot know the length, and gives one of about 2 or 4 GiB.
  constexpr uint32_t kLeastPlaceholder = 0x7f000000;
  if (!HasWavMagic(file) || !StartsWith(file, "RIFF")) return false;
  uint32_t stated = 0;
  std::memcpy(&stated, &file[4], sizeof stated);
  // Some writers count the whole file, not only the content.
  return stated < kLeastPlaceholder && stated > file.size();
}

Sound DecodeSound(std::string_view file, std::string_view name) {
  Cursor cursor = {file};
  SF_VIRTUAL_IO io = {Cursor::Length, Cursor::Seek, Cursor::Read, nullptr, Cursor::Tell};
  SF_INFO info = {};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> stream(
      sf_open_virtual(&io, SFM_READ, &info, &cursor), sf_close);
  if (!stream) Fail("{} cannot be read as sound: {} Save it as a WAV.", name, sf_strerror(nullptr));
  RequireFewSamples(static_cast<double>(info.frames) * info.channels, name);

  SF_FORMAT_INFO encoding = {info.format & SF_FORMAT_SUBMASK, "", nullptr};
  sf_command(nullptr, SFC_GET_FORMAT_INFO, &encoding, sizeof encoding);
  Sound sound = {static_cast<size_t>(info.samplerate), static_cast<size_t>(info.channels),
                 encoding.name, std::vector<float>(info.frames * info.channels)};
  if (info.frames == 0) Fail("{} holds no sound. Record or save it again.", name);
  if (sf_readf_float(stream.get(), sound.samples.data(), info.frames) != info.frames) {
    Fail("{} is cut short or damaged. Save it again.", name);
  }
  if (!std::all_of(sound.samples.begin(), sound.samples.end(),
                   [](float sample) { return std::isfinite(sample); })) {
    Fail("{} holds a sample that is NaN or infinite. Save it again.", name);
  }
  return sound;
}

Sound Resampled(const Sound& sound, size_t rate, std::string_view name) {
  SRC_DATA job = {};
  job.src_ratio = static_cast<double>(rate) / static_cast<double>(sound.rate);
  const double frames = std::round(static_cast<double>(sound.frames()) * job.src_ratio);
  RequireFewSamples(frames * static_cast<double>(sound.channels), name);

  Sound result = {rate, sound.channels, sound.encoding,
                  std::vector<float>(static_cast<size_t>(frames) * sound.channels)};
  job.data_in = sound.samples.data();
  job.input_frames = static_cast<long>(sound.frames());
  job.data_out = result.samples.data();
  job.output_frames = static_cast<long>(frames);
  if (const int error = src_simple(&job, SRC_SINC_BEST_QUALITY, static_cast<int>(sound.channels))) {
    Fail("{} cannot be resampled from {} Hz to {} Hz: {} Check --sample-rate.", name, sound.rate,
         rate, src_strerror(error));
  }
  return result;
}

Sound MixedToMono(const Sound& sound) {
  Sound mono = {sound.rate, 1, sound.encoding, std::vector<float>(sound.frames())};
  for (size_t i = 0; i < mono.samples.size(); ++i) {
    const float* frame = &sound.samples[i * sound.channels];
    const double sum = std::accumulate(frame, frame + sound.channels, 0.0);
    mono.samples[i] = static_cast<float>(sum / static_cast<double>(sound.channels));
  }
  return mono;
}

}  // namespace midge::host
