#include "stack/usage_files.h"

#include <cxxabi.h>

#include <filesystem>
#include <memory>

#include "stack/scan.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host::stack {
namespace {

namespace fs = std::filesystem;

// A firmware may have been copied to a huge folder, which nobody asked to have searched.
constexpr size_t kMostEntriesUnasked = 20'000;

// GCC writes "file:line:column:name", and Clang "file:line:mangled name".
std::string FunctionIn(std::string_view place) {
  while (!place.empty() && !NumberIn(TakeUntil(place, ':'))) {
  }
  std::string_view after_column = place;
  if (NumberIn(TakeUntil(after_column, ':'))) place = after_column;
  const std::string name(place);
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      StartsWith(name, "_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return Name(demangled ? demangled.get() : name).bare;
}

}  // namespace

UsageFiles::UsageFiles(const std::vector<std::string>& paths, const std::string& elf_path) {
  std::error_code ignored;
  if (paths.empty() && fs::is_regular_file(elf_path, ignored)) {
    ReadFolder(fs::absolute(elf_path, ignored).parent_path(), kMostEntriesUnasked);
  }
  for (const std::string& path : paths) {
    const size_t before = frames_read_;
    fs::is_directory(path, ignored) ? ReadFolder(path, SIZE_MAX) : Read(path);
    if (frames_read_ == before) {
      Fail(
          "{} holds no stack usage. Compile with -fstack-usage, and pass the .su files or their "
          "folder.",
          path);
    }
  }
}

void UsageFiles::ReadFolder(const std::string& folder, size_t most_entries) {
  std::error_code error, ignored;
  fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && at != fs::end(at) && most_entries-- != 0; at.increment(error)) {
    if (at->path().extension() == ".su" && at->is_regular_file(ignored)) Read(at->path());
  }
}

void UsageFiles::Read(const std::string& path) {
  const std::string text = ReadFile(path);
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view row = TakeUntil(rest, '\n');
    const std::string_view place = TakeUntil(row, '\t');
    const auto bytes = NumberIn(TakeUntil(row, '\t'));
    if (!bytes || !IsOneOf(row, {"static", "dynamic", "dynamic,bounded"})) continue;
    frames_[FunctionIn(place)].push_back(*bytes);
    ++frames_read_;
  }
}

size_t UsageFiles::BytesBeyond(const Firmware& firmware, uint32_t entry, const Routine& routine) {
  const auto function = firmware.functions().find(entry);
  if (function == firmware.functions().end() || !routine.obstacles.empty()) return 0;
  const Name& name = function->second.name();
  const auto found = frames_.find(name.bare);
  if (found == frames_.end()) return 0;
  const auto [known, is_new] = beyond_.try_emplace(entry);
  const std::vector<uint32_t>& frames = found->second;
  if (is_new && std::count(frames.begin(), frames.end(), routine.frame_bytes) == 0) {
    const uint32_t least = *std::min_element(frames.begin(), frames.end());
    mismatches_.push_back({name.full, routine.frame_bytes, least});
    if (least > routine.frame_bytes) known->second = least - routine.frame_bytes;
  }
  return known->second;
}

}  // namespace midge::host::stack
