#include "support/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/failure.h"
#include "support/text.h"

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
    const bool full = errno == ENOSPC || errno == EDQUOT;
    Fail("cannot write {}: {}.{}", shown_path, std::strerror(errno),
         full ? " Free some space." : "");
  }
}

// Adds the folders that it makes to `made`, the outermost first.
void MakeParentFolder(const std::string& path, std::vector<std::string>& made) {
  fs::path folder;
  for (const fs::path& part : fs::path(path).parent_path()) {
    folder /= part;
    std::error_code error;
    if (fs::create_directory(folder, error)) made.push_back(folder);
    if (error)
      Fail("cannot make the folder {}: {}. Choose another place.", folder.string(),
           error.message());
  }
}

// Renaming over a link would replace the link, and over a device the device.
std::string Destination(const std::string& path) {
  std::error_code error;
  if (!fs::exists(fs::symlink_status(path, error))) return path;
  if (!fs::is_regular_file(path, error)) {
    Fail("cannot write {}: it exists and is not a regular file. Choose another name.", path);
  }
  return fs::canonical(path);
}

// Files that lie under temporary names until all are whole.
class Drafts {
 public:
  Drafts() = default;
  ~Drafts() { Discard(); }
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;

  void Add(const FileToWrite& file) {
    static std::atomic<unsigned> serial;
    const auto held = HoldInterrupts();
    MakeParentFolder(file.path, made_);
    const std::string destination = Destination(file.path);
    const std::string draft =
        fs::path(destination).replace_filename(fmt::format(".midge-{}-{}", getpid(), serial++));
    made_.push_back(draft);
    WriteDirectly(draft, file.content, file.path);
    std::error_code absent;
    const fs::perms permissions = fs::status(destination, absent).permissions();
    if (!absent) fs::permissions(draft, permissions, absent);
    renames_.emplace_back(draft, destination);
  }

  void Publish() {
    YieldToInterrupt();
    const auto held = HoldInterrupts();
    for (const auto& [draft, destination] : renames_) {
      if (std::rename(draft.c_str(), destination.c_str()) != 0) {
        Fail("cannot write {}: {}.", destination, std::strerror(errno));
      }
    }
    made_.clear();
  }

 private:
  // A folder goes only if it is empty.
  void Discard() {
    const auto held = HoldInterrupts();
    for (; !made_.empty(); made_.pop_back()) std::remove(made_.back().c_str());
  }

  std::vector<std::string> made_;
  std::vector<std::pair<std::string, std::string>> renames_;
  OnInterrupt on_interrupt_{[this] { Discard(); }};
};

}  // namespace

std::string ReadFile(const std::string& path) {
  const auto refuse_size = [&] {
    Fail("{} is larger than the limit of {} bytes.", path, Grouped(kMaxBytes));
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
  if (std::ferror(file.get())) {
    Fail("cannot read {}: {}.{}", path, std::strerror(errno),
         errno == EISDIR ? " Name one file." : "");
  }
  return content;
}

void WriteFiles(const std::vector<FileToWrite>& files) {
  Drafts drafts;
  for (const FileToWrite& file : files) drafts.Add(file);
  drafts.Publish();
}

void WriteFile(const std::string& path, std::string_view content) { WriteFiles({{path, content}}); }

bool SameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

FileLock::FileLock(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) descriptor_ = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

ScratchFolder::ScratchFolder() {
  const char* base = std::getenv("TMPDIR");
  path_ = fs::absolute(base && *base ? base : "/tmp") / "midge-XXXXXX";
  const auto held = HoldInterrupts();
  if (!mkdtemp(path_.data())) {
    Fail("cannot make the temporary folder {}: {}. Set TMPDIR to a folder that you can write to.",
         path_, std::strerror(errno));
  }
  on_interrupt_.emplace([this] { Remove(); });
}

ScratchFolder::~ScratchFolder() { Remove(); }

void ScratchFolder::Remove() const {
  const auto held = HoldInterrupts();
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchFolder::PathOf(std::string_view name) const { return fs::path(path_) / name; }

std::string ScratchFolder::Write(std::string_view name, std::string_view content) const {
  std::string path = PathOf(name);
  const auto held = HoldInterrupts();
  std::vector<std::string> made;
  MakeParentFolder(path, made);
  WriteDirectly(path, content, path);
  return path;
}

}  // namespace midge::host
