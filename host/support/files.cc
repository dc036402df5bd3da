#include "support/files.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/failure.h"

namespace midge::host {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Closer>;

// Errors name `shown_path`, since the user knows nothing of temporary names.
void WriteDirectly(const std::string& path, std::string_view content,
                   const std::string& shown_path) {
  File file(std::fopen(path.c_str(), "wb"));
  const bool written =
      file && (content.empty() || std::fwrite(content.data(), content.size(), 1, file.get()) == 1);
  if (!written || std::fclose(file.release()) != 0) {
    Fail("cannot write {}: {}.", shown_path, std::strerror(errno));
  }
}

void MakeParentFolder(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  if (parent.empty()) return;
  std::error_code error;
  fs::create_directories(parent, error);
  if (error) Fail("cannot make the folder {}: {}.", parent.string(), error.message());
}

// Renaming over a link would replace the link, and over a device the device.
std::string Destination(const std::string& path) {
  std::error_code error;
  if (!fs::exists(path, error)) return path;
  if (!fs::is_regular_file(path, error)) {
    Fail("cannot write {}: it exists and is not a regular file. Choose another name.", path);
  }
  return fs::canonical(path);
}

}  // namespace

std::string ReadFile(const std::string& path) {
  const auto refuse_size = [&] {
    Fail("{} is larger than the limit of {} bytes.", path, kMaxBytes);
  };
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) Fail("cannot read {}: {}.", path, std::strerror(errno));

  std::string content;
  std::error_code unknown_size;
  const auto size = fs::file_size(path, unknown_size);
  if (!unknown_size) {
    if (size > kMaxBytes) refuse_size();
    content.reserve(size);
  }
  char block[1 << 16];
  while (const size_t count = std::fread(block, 1, sizeof block, file.get())) {
    if (content.size() + count > kMaxBytes) refuse_size();
    content.append(block, count);
  }
  if (std::ferror(file.get())) Fail("cannot read {}: {}.", path, std::strerror(errno));
  return content;
}

void WriteFiles(const std::vector<FileToWrite>& files) {
  static std::atomic<unsigned> serial;
  std::vector<std::string> destinations, drafts;
  try {
    for (const FileToWrite& file : files) {
      MakeParentFolder(file.path);
      destinations.push_back(Destination(file.path));
      drafts.push_back(fs::path(destinations.back())
                           .replace_filename(fmt::format(".midge-{}-{}", getpid(), serial++)));
      WriteDirectly(drafts.back(), file.content, file.path);
    }
    for (size_t i = 0; i < files.size(); ++i) {
      if (std::rename(drafts[i].c_str(), destinations[i].c_str()) != 0) {
        Fail("cannot write {}: {}.", files[i].path, std::strerror(errno));
      }
    }
  } catch (...) {
    for (const std::string& draft : drafts) std::remove(draft.c_str());
    throw;
  }
}

void WriteFile(const std::string& path, std::string_view content) { WriteFiles({{path, content}}); }

bool SameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

ScratchFolder::ScratchFolder() {
  const char* base = std::getenv("TMPDIR");
  path_ = fs::absolute(base && *base ? base : "/tmp") / "midge-XXXXXX";
  if (!mkdtemp(path_.data())) {
    Fail("cannot make the temporary folder {}: {}. Set TMPDIR to a folder that you can write to.",
         path_, std::strerror(errno));
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchFolder::PathOf(std::string_view name) const { return fs::path(path_) / name; }

std::string ScratchFolder::Write(std::string_view name, std::string_view content) const {
  std::string path = PathOf(name);
  MakeParentFolder(path);
  WriteDirectly(path, content, path);
  return path;
}

}  // namespace midge::host
