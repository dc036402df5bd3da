#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/interrupts.h"

namespace midge::host {

// The most that the tools hold of any one thing: a file, an arena or an array.
inline constexpr size_t kMaxBytes = size_t{1} << 30;

// Reads a file or a pipe of at most kMaxBytes.
std::string ReadFile(const std::string& path);

struct FileToWrite {
  std::string path;
  std::string_view content;
};

// Writes each file beside its destination, and renames them only once all are complete. Creates
// missing folders. A failure or an interrupt removes all that it had made.
void WriteFiles(const std::vector<FileToWrite>& files);
void WriteFile(const std::string& path, std::string_view content);

bool SameFile(const std::string& a, const std::string& b);

// Waits until no other process holds this folder or file, and creates the file if it is missing.
// Where it cannot lock, it does nothing.
class FileLock {
 public:
  explicit FileLock(const std::string& path);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  int descriptor_;
};

// A private folder that is removed with this object, or by an interrupt.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string PathOf(std::string_view name) const;
  // Returns the new file's path.
  std::string Write(std::string_view name, std::string_view content) const;

 private:
  void Remove() const;

  std::string path_;
  std::optional<OnInterrupt> on_interrupt_;
};

}  // namespace midge::host
