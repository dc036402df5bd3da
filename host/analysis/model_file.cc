#include "analysis/model_file.h"

#include <unistd.h>

#include <algorithm>

#include "analysis/foreign_file.h"
#include "formats/c_array.h"
#include "formats/text_file.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

bool MayBeText(std::string_view file) {
  return StartsWith(file, "\xff\xfe") || StartsWith(file, "\xfe\xff") ||
         file.find('\0') == std::string_view::npos;
}

bool IsNamedAsSource(std::string_view path) {
  const auto endings = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc", ".ino"};
  return std::any_of(endings.begin(), endings.end(),
                     [&](const char* ending) { return EndsWith(path, ending); });
}

std::string Listed(const std::string& path, const std::vector<CArray>& arrays) {
  constexpr size_t kMostShown = 20;
  std::string list;
  for (size_t i = 0; i < std::min(arrays.size(), kMostShown); ++i) {
    const CArray& array = arrays[i];
    const auto namesake = [&](const CArray& other) { return other.name == array.name; };
    const bool unique = std::count_if(arrays.begin(), arrays.end(), namesake) == 1;
    list += fmt::format("\n  {}:{}  ({} at line {}, {})", path,
                        unique ? array.name : std::to_string(array.line), array.name, array.line,
                        Counted(array.bytes.size(), "byte"));
  }
  return list;
}

template <typename Predicate>
void KeepOnly(std::vector<CArray>& arrays, Predicate wanted) {
  arrays.erase(std::stable_partition(arrays.begin(), arrays.end(), wanted), arrays.end());
}

CArray Choose(std::vector<CArray> models, const std::string& path, const std::string& choice) {
  const std::string all = Listed(path, models);
  if (!choice.empty()) {
    KeepOnly(models, [&](const CArray& array) {
      return array.name == choice || std::to_string(array.line) == choice;
    });
  }
  if (models.empty()) Fail("{} has no model called {}. Name one of these:{}", path, choice, all);
  if (models.size() > 1) Fail("{} holds {} models. Name one of these:{}", path, models.size(), all);
  return std::move(models[0]);
}

// An array that breaks off before its identifier may have been the model.
std::string UnreadArrayText(const std::vector<CArray>& arrays) {
  for (const CArray& array : arrays) {
    if (array.fault.empty() || array.name.empty()) continue;
    return fmt::format(" The array {} cannot be read as bytes: {}.", array.name, array.fault);
  }
  return "";
}

ModelFile FromArray(CArray array, const std::string& path) {
  const std::string label = array.name.empty() ? "the array" : "the array " + array.name;
  if (!array.fault.empty()) {
    Fail("{}: cannot read {}: {}. Correct it, or write it again with xxd -i.", path, label,
         array.fault);
  }
  for (const uint64_t size : array.stated_sizes) {
    if (size == array.bytes.size()) continue;
    fmt::print(stderr,
               "midge: {}: {} lists {}, but its length is given as {}. Reading those that it "
               "lists; correct the length before firmware uses it.\n",
               path, label, Counted(array.bytes.size(), "byte"), Grouped(size));
    break;
  }
  return {std::move(array.bytes), array.aligned ? "" : array.name};
}

}  // namespace

bool HasModelIdentifier(std::string_view bytes) {
  return bytes.size() >= 8 && bytes.substr(4, 4) == "TFL3";
}

ModelFile ReadModelFile(const std::string& path) {
  const size_t colon = path.rfind(':');
  const bool chooses = colon != std::string::npos && access(path.c_str(), F_OK) != 0 &&
                       access(path.substr(0, colon).c_str(), F_OK) == 0;
  const std::string file_path = chooses ? path.substr(0, colon) : path;
  RefuseForeignFolder(file_path);
  std::string file = ReadFile(file_path);

  std::vector<CArray> arrays;
  if (!HasModelIdentifier(file) && MayBeText(file))
    arrays = FindCArrays(DecodeText(file, file_path));
  const auto is_model = [](const CArray& array) { return HasModelIdentifier(array.bytes); };
  if (std::any_of(arrays.begin(), arrays.end(), is_model)) {
    KeepOnly(arrays, is_model);
    return FromArray(Choose(std::move(arrays), file_path, chooses ? path.substr(colon + 1) : ""),
                     file_path);
  }
  if (chooses || (IsNamedAsSource(path) && !HasModelIdentifier(file))) {
    Fail(
        "{}: it has no C array whose bytes 4 to 7 are \"TFL3\", as a model's are. If it only "
        "declares or includes the array, name the file that lists the bytes.{}",
        file_path, UnreadArrayText(arrays));
  }
  if (!HasModelIdentifier(file)) RefuseForeignFile(file_path, file);
  return {std::move(file)};  // If it is no model, set-up says why.
}

std::string ReadModel(const std::string& path) { return ReadModelFile(path).bytes; }

}  // namespace midge::host
