#include "inputs/file_kind.h"

#include <unistd.h>

#include <cctype>

#include "formats/npy.h"
#include "formats/npz.h"
#include "formats/picture.h"
#include "formats/sound.h"
#include "support/text.h"

namespace midge::host {

FileKind KindByName(std::string_view path) {
  static constexpr std::pair<std::string_view, FileKind> kExtensions[] = {
      {".npy", FileKind::kNpy},     {".npz", FileKind::kNpz},      {".png", FileKind::kPicture},
      {".jpg", FileKind::kPicture}, {".jpeg", FileKind::kPicture}, {".bmp", FileKind::kPicture},
      {".wav", FileKind::kSound},   {".flac", FileKind::kSound},   {".csv", FileKind::kTable},
      {".tsv", FileKind::kTable},   {".txt", FileKind::kTable}};
  std::string lower(path);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  for (const auto& [extension, kind] : kExtensions) {
    if (EndsWith(lower, extension)) return kind;
  }
  return FileKind::kOther;
}

FileKind KindByContent(std::string_view file) {
  if (HasNpyMagic(file)) return FileKind::kNpy;
  if (HasZipMagic(file)) return FileKind::kNpz;
  if (HasWavMagic(file)) return FileKind::kSound;
  return PictureFormat(file).empty() ? FileKind::kOther : FileKind::kPicture;
}

KeyedPath SplitKey(const std::string& argument) {
  constexpr std::string_view kMark = ".npz:";
  const size_t at = argument.rfind(kMark);
  if (at == std::string::npos || access(argument.c_str(), F_OK) == 0) return {argument, ""};
  return {argument.substr(0, at + kMark.size() - 1), argument.substr(at + kMark.size())};
}

}  // namespace midge::host
