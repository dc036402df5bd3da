#include "support/output_files.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

namespace fs = std::filesystem;

bool MidgeWrote(std::string_view content) {
  if (StartsWith(content, "\x93NUMPY")) {
    // The bytes before the brace hold the header's length, which may read as a newline.
    const size_t end = content.find('\n', content.find("{'"));
    return end != std::string_view::npos && EndsWith(content.substr(0, end), "  }");
  }
  return content.substr(0, content.find('\n')).find(kOwnFileMark) != std::string_view::npos ||
         EndsWith(content, WithMark(""));
}

void RequireNotAnInput(const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    // FILE:NAME names an array in the file.
    if (SameFile(path, input) || SameFile(path, input.substr(0, input.rfind(':')))) {
      Fail("writing {} would replace {}, which this command reads. Choose another place.", path,
           input);
    }
  }
}

// Finds before the work what would otherwise fail after it.
void RequireRoomFor(const std::string& path) {
  std::error_code error;
  if (!fs::path(path).has_filename() ||
      (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    Fail("cannot write {}: that is a folder or a device, not a regular file. Choose another name.",
         path);
  }
  if (fs::is_symlink(path, error)) return;
  fs::path folder = fs::path(path).parent_path();
  while (folder.has_relative_path() && !fs::exists(folder, error)) folder = folder.parent_path();
  if (folder.empty()) folder = ".";
  if (!fs::is_directory(folder, error)) {
    Fail("cannot make the folder {}: a file has that name. Choose another place.", folder.string());
  }
  if (access(folder.c_str(), W_OK) != 0) {
    Fail("cannot write in the folder {}: {}. Choose another place.", folder.string(),
         std::strerror(errno));
  }
}

// Nothing is lost by replacing an empty file, such as mktemp leaves, or one that would not change.
void RequireOwnOrAbsent(const std::string& path, std::string_view new_content) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return;
  if (fs::file_size(path, error) <= kMaxBytes) {
    const std::string content = ReadFile(path);
    if (content.empty() || content == new_content || MidgeWrote(content)) return;
  }
  Fail("{} exists, and midge did not write it. Choose another place, or pass --force.", path);
}

}  // namespace

std::string WithMark(std::string binary) {
  return std::move(binary) + fmt::format("\n{}.\n", kOwnFileMark);
}

void OutputFiles::RequireReplaceable(const std::string& path) const {
  RequireNotAnInput(path, inputs);
  RequireRoomFor(path);
  if (!force) RequireOwnOrAbsent(path, "");
}

void OutputFiles::Write(const std::vector<FileToWrite>& files) const {
  for (const FileToWrite& file : files) {
    RequireNotAnInput(file.path, inputs);
    if (!force) RequireOwnOrAbsent(file.path, file.content);
  }
  WriteFiles(files);
}

std::vector<FileToWrite> InFolder(const std::string& folder,
                                  const std::map<std::string, std::string>& files) {
  std::vector<FileToWrite> writes;
  writes.reserve(files.size());
  for (const auto& [name, content] : files) writes.push_back({fs::path(folder) / name, content});
  return writes;
}

}  // namespace midge::host
