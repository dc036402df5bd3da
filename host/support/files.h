#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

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
// missing folders.
void WriteFiles(const std::vector<FileToWrite>& files);
void WriteFile(const std::string& path, std::string_view content);

bool SameFile(const std::string& a, const std::string& b);

// A private folder that is removed with this object.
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
  std::string path_;
};

}  // namespace midge::host
