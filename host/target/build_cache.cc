#include "target/build_cache.h"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

namespace midge::host {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::hours kDay(24);
constexpr auto kUnusedProductLifetime = 30 * kDay;

std::string UserCacheFolder() {
  // The last part is the version of the layout.
  const auto inside = [](const fs::path& base) { return fs::absolute(base / "midge" / "v1"); };
  const char* cache_home = std::getenv("XDG_CACHE_HOME");
  if (cache_home && *cache_home) return inside(cache_home);
  const char* home = std::getenv("HOME");
  return home && *home ? inside(fs::path(home) / ".cache") : "";
}

// An empty file is what a power cut leaves of a product.
bool IsComplete(const std::string& path) {
  std::error_code error;
  return fs::file_size(path, error) > 0 && !error;
}

bool IsOlderThan(const fs::path& path, std::chrono::hours age) {
  std::error_code error;
  const auto time = fs::last_write_time(path, error);
  return error || time < fs::file_time_type::clock::now() - age;
}

}  // namespace

Recipe& Recipe::Add(std::string_view ingredient) {
  const XXH128_hash_t hash = XXH3_128bits(ingredient.data(), ingredient.size());
  text_ += fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  return *this;
}

Recipe& Recipe::AddProgram(const std::string& path) {
  return Add(fmt::format("{} {} {}", fs::canonical(path).string(), fs::file_size(path),
                         fs::last_write_time(path).time_since_epoch().count()));
}

std::string Recipe::Digest() const { return Recipe().Add(text_).text_; }

BuildCache::BuildCache() : folder_(UserCacheFolder()) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error || access(folder_.c_str(), W_OK) != 0) folder_ = stand_in_.emplace().path();
  RemoveUnusedProducts();
}

bool BuildCache::Has(const Recipe& recipe) const { return IsComplete(PathOf(recipe)); }

std::string BuildCache::Get(const Recipe& recipe, const std::function<std::string()>& make) const {
  std::string path = PathOf(recipe);
  if (!IsComplete(path)) {
    // Only saves work: products appear by renaming, so nothing depends on the lock.
    const FileLock lock(fmt::format("{}/lock-{:.2}", folder_, recipe.Digest()));
    if (!IsComplete(path)) WriteFile(path, make());
  }
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return path;
}

std::string BuildCache::PathOf(const Recipe& recipe) const {
  return fmt::format("{}/{}", folder_, recipe.Digest());
}

void BuildCache::RemoveUnusedProducts() const {
  const std::string stamp = folder_ + "/swept";
  if (!IsOlderThan(stamp, kDay)) return;
  WriteFile(stamp, "");
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder_, ignored)) {
    if (IsOlderThan(path, kUnusedProductLifetime)) fs::remove(path, ignored);
  }
}

}  // namespace midge::host
