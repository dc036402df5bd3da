// The libFuzzer target. Random bytes rarely get past the reader, so most mutations keep the file's
// structure and change what it says.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <string_view>

#include "fuzz/exercise.h"
#include "fuzz/sites.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace fuzz {
namespace {

class Mutator {
 public:
  Mutator(Bytes& model, uint32_t seed) : model_(model), random_(seed) {}

  void MutateOnce() {
    sites_ = FindSites(model_);
    // By meaning first, or the many shapes would crowd out the few options.
    const auto meaning = static_cast<Meaning>(Below(static_cast<uint32_t>(Meaning::kCount)));
    std::vector<Site> choices = WithMeaning(meaning);
    if (choices.empty()) choices = WithMeaning(Meaning::kOption);
    if (choices.empty()) return;
    const Site site = choices[Below(choices.size())];

    if (OneIn(30)) return Write<uint16_t>(site.slot, 0);
    if (site.is_vector && (site.count == 0 || OneIn(6))) return ResizeByOne(site);
    const uint32_t position = site.first + Below(site.count) * site.element_bytes;
    switch (site.meaning) {
      case Meaning::kShape:
      case Meaning::kType:
        return OneIn(2) ? ReplaceEverywhere(site, position) : ChangeInteger(site, position);
      case Meaning::kScales:
        return Write(position, NearbyReal(Read<float>(position)));
      case Meaning::kData:
        return ChangeData(site);
      case Meaning::kCustomOptions:
        return ChangeBytes(site);
      case Meaning::kTables:
        return CopyTable(site, position);
      case Meaning::kOption:
        if (site.element_bytes == 4 && OneIn(6)) return Write(position, NearbyReal(1));
        [[fallthrough]];
      default:
        return ChangeInteger(site, position);
    }
  }

 private:
  uint32_t Below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }
  bool OneIn(uint32_t count) { return Below(count) == 0; }

  template <typename T>
  [[nodiscard]] T Read(uint32_t position) const {
    T value;
    memcpy(&value, &model_[position], sizeof value);
    return value;
  }
  template <typename T>
  void Write(uint32_t position, T value) {
    memcpy(&model_[position], &value, sizeof value);
  }
  [[nodiscard]] int64_t ReadInteger(const Site& site, uint32_t position) const {
    return site.element_bytes == 1 ? model_[position] : Read<int32_t>(position);
  }
  void WriteInteger(const Site& site, uint32_t position, int64_t value) {
    memcpy(&model_[position], &value, site.element_bytes);
  }

  [[nodiscard]] std::vector<Site> WithMeaning(Meaning meaning) const {
    std::vector<Site> found;
    std::copy_if(sites_.begin(), sites_.end(), std::back_inserter(found),
                 [meaning](const Site& site) { return site.meaning == meaning; });
    return found;
  }

  int64_t NearbyInteger(int64_t old) {
    switch (Below(4)) {
      case 0:
        return old + Below(5) - 2;
      case 1: {
        const int64_t edge = (int64_t{1} << Below(32)) + Below(3) - 1;
        return OneIn(4) ? -edge : edge;
      }
      default:
        return int64_t{Below(20)} - 1;
    }
  }

  float NearbyReal(float old) {
    using Limits = std::numeric_limits<float>;
    const float edges[] = {0,
                           -1,
                           Limits::denorm_min(),
                           Limits::min(),
                           Limits::max(),
                           Limits::infinity(),
                           Limits::quiet_NaN()};
    if (OneIn(5)) return edges[Below(std::size(edges))];
    return std::ldexp(OneIn(3) ? 1.0F : old, static_cast<int>(Below(81)) - 40);
  }

  void ChangeInteger(const Site& site, uint32_t position) {
    const bool any_code = site.meaning == Meaning::kOperatorCode;
    WriteInteger(site, position,
                 any_code ? Below(170) : NearbyInteger(ReadInteger(site, position)));
  }

  // Keeps the tensors consistent with each other, so that the change gets past the checks.
  void ReplaceEverywhere(const Site& chosen, uint32_t position) {
    const int64_t old = ReadInteger(chosen, position), replacement = NearbyInteger(old);
    for (const Site& site : WithMeaning(chosen.meaning)) {
      for (uint32_t i = 0; i < site.count; ++i) {
        const uint32_t at = site.first + i * site.element_bytes;
        if (ReadInteger(site, at) == old) WriteInteger(site, at, replacement);
      }
    }
    if (!OneIn(3)) return;
    for (const Site& site : WithMeaning(Meaning::kData)) Resize(site, site.count * 2);
  }

  void ChangeBytes(const Site& site) {
    Bytes content(&model_[site.first], &model_[site.first] + site.count);
    LLVMFuzzerMutate(content.data(), content.size(), content.size());
    std::copy(content.begin(), content.end(), &model_[site.first]);
  }

  // Constants are often axes, sizes and biases, so whole words matter.
  void ChangeData(const Site& site) {
    if (site.count < 4 || OneIn(4)) return ChangeBytes(site);
    const uint32_t position = site.first + 4 * Below(site.count / 4);
    if (OneIn(8)) return Write(position, NearbyReal(Read<float>(position)));
    Write(position, static_cast<int32_t>(NearbyInteger(Read<int32_t>(position))));
  }

  // Repeats one table in the place of another.
  void CopyTable(const Site& site, uint32_t position) {
    const uint32_t source = site.first + 4 * Below(site.count);
    Write<uint32_t>(position, source + Read<uint32_t>(source) - position);
  }

  void ResizeByOne(const Site& site) {
    const uint32_t count = site.count == 0 || OneIn(2) ? site.count + 1 : Below(site.count);
    if (site.meaning != Meaning::kTables) return Resize(site, count);
    Write(site.first - 4, count);  // Offsets cannot move.
  }

  // Offsets point forwards, so a vector can grow by moving to the end of the file.
  void Resize(const Site& site, uint32_t count) {
    constexpr size_t kLargestVector = 1 << 14;
    const size_t bytes = size_t{count} * site.element_bytes;
    if (count <= site.count) return Write(site.first - 4, count);
    if (bytes > kLargestVector) return;
    const auto first = static_cast<uint32_t>((model_.size() + 4 + 7) / 8 * 8);
    const size_t old_bytes = size_t{site.count} * site.element_bytes;
    model_.resize(first + bytes);
    for (size_t i = 0; i < bytes && old_bytes > 0; ++i) {
      model_[first + i] = model_[site.first + i % old_bytes];
    }
    Write(first - 4, count);
    Write(site.field, first - 4 - site.field);
  }

  Bytes& model_;
  std::mt19937 random_;
  std::vector<Site> sites_;
};

}  // namespace
}  // namespace fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  if (seed % 10 != 0) {
    fuzz::Bytes model(data, data + size);
    fuzz::Mutator(model, seed).MutateOnce();
    if (!model.empty() && model.size() <= max_size) {
      std::copy(model.begin(), model.end(), data);
      return model.size();
    }
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(data), size});
  fuzz::Exercise({data, data + size}, static_cast<uint32_t>(hash));
  return 0;
}
