#pragma once

#include <string>
#include <string_view>

namespace midge::host {

enum class FileKind { kOther, kNpy, kNpz, kPicture, kSound, kTable };

// By the extension, in any case.
FileKind KindByName(std::string_view path);
FileKind KindByContent(std::string_view file);

// A path, and what follows it in "data.npz:x_test".
struct KeyedPath {
  std::string path;
  std::string key;
};
KeyedPath SplitKey(const std::string& argument);

}  // namespace midge::host
