#include "analysis/foreign_file.h"

#include <filesystem>

#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kConvertIt = "Make one of it with `midge convert`.";
constexpr std::string_view kConvertItsSource =
    "Give the Keras or PyTorch model that it came from to `midge convert`.";

struct ForeignKind {
  std::string_view mark;
  std::string_view description;
  std::string_view remedy;
};

constexpr ForeignKind kByEnding[] = {
    {".keras", "a Keras model", kConvertIt},
    {".h5", "a Keras model", kConvertIt},
    {".pt2", "a PyTorch program", kConvertIt},
    {".pt", "a PyTorch checkpoint", "Give it to `midge convert FILE.py:NAME` as --weights."},
    {".pth", "a PyTorch checkpoint", "Give it to `midge convert FILE.py:NAME` as --weights."},
    {"saved_model.pb", "a part of a SavedModel", "Give its folder to `midge convert`."},
    {".onnx", "an ONNX model", kConvertItsSource}};

constexpr ForeignKind kByStart[] = {
    {"version https://git-lfs", "a Git LFS pointer", "Fetch the file with `git lfs pull`."},
    {"<!DOCTYPE html", "a web page", "Download the raw file, not the page that shows it."},
    {"<!doctype html", "a web page", "Download the raw file, not the page that shows it."},
    {"\x89HDF", "a Keras model", kConvertIt},
    {"PK\3\4", "a zip archive", "Unpack it first."},
    {"\x1f\x8b\x08", "a gzip archive", "Unpack it first."},
    {"\x93NUMPY", "an array", "Name the model first, and its data after --input."}};

[[noreturn]] void RefuseAs(const ForeignKind& kind, const std::string& path) {
  Fail("{}: this is {}, not a .tflite model. {}", path, kind.description, kind.remedy);
}

}  // namespace

void RefuseForeignFile(const std::string& path, std::string_view content) {
  for (const ForeignKind& kind : kByEnding) {
    if (EndsWith(path, kind.mark)) RefuseAs(kind, path);
  }
  const std::string_view start =
      content.substr(std::min(content.find_first_not_of("\r\n"), content.size()));
  for (const ForeignKind& kind : kByStart) {
    if (StartsWith(start, kind.mark)) RefuseAs(kind, path);
  }
}

void RefuseForeignFolder(const std::string& path) {
  std::error_code absent;
  if (std::filesystem::exists(std::filesystem::path(path) / "saved_model.pb", absent)) {
    RefuseAs({"", "a SavedModel", kConvertIt}, path);
  }
}

}  // namespace midge::host
