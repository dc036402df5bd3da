#include "packaging/arduino_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/output_files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// With dot_a_linkage a sketch links only the files that it calls.
constexpr std::string_view kProperties = R"(# {}
name=Midge
version={}
author=The Midge authors
maintainer=The Midge authors
sentence=Runs .tflite models on microcontrollers.
paragraph=It also has the API of TensorFlow Lite Micro. It needs C++17.
category=Data Processing
url=
architectures=*
includes=Midge.h
dot_a_linkage=true
)";

constexpr std::string_view kMainHeader =
    R"(/* A sketch includes this first, to make the IDE find the library. */
#pragma once

#if defined(__cplusplus) && __cplusplus < 201703L
#error "Midge needs C++17. Put compiler.cpp.extra_flags=-std=gnu++17 in the core's platform.local.txt."
#endif

#ifdef __cplusplus
#include "midge/midge.hpp"
#else
#include "midge/ops.h"
#endif
)";

// Arduino puts only src/ on the include path.
constexpr std::pair<std::string_view, std::string_view> kFolders[] = {
    {"include/", ""}, {"src/", ""}, {"compat/include/", ""}, {"compat/src/", "compat/"}};

std::string Mark() { return fmt::format("{} arduino", kOwnFileMark); }

std::string Marked(std::string_view source) {
  return fmt::format("/* {}. Part of Midge {}; SPDX-License-Identifier: Apache-2.0 */\n{}", Mark(),
                     MIDGE_VERSION, source);
}

// Older IDEs compile no .cc file, and an archive holds one object of each name.
std::string SourceName(const std::string& path) {
  std::string flat = path.substr(0, path.rfind('.'));
  std::replace(flat.begin(), flat.end(), '/', '_');
  return fmt::format("{}{}.cpp", path.substr(0, path.rfind('/') + 1), flat);
}

}  // namespace

std::map<std::string, std::string> ArduinoLibrary(const SourceTree& sources) {
  std::map<std::string, std::string> files = {
      {"library.properties", fmt::format(kProperties, Mark(), MIDGE_VERSION)},
      {"src/Midge.h", Marked(kMainHeader)}};
  for (const auto& [from, to] : kFolders) {
    for (const std::string& path : sources.List(from, "")) {
      const std::string moved = std::string(to) + path.substr(from.size());
      files["src/" + (EndsWith(path, ".cc") ? SourceName(moved) : moved)] =
          Marked(sources.Content(path));
    }
  }
  return files;
}

void RemoveStaleFiles(const std::string& folder,
                      const std::map<std::string, std::string>& library) {
  namespace fs = std::filesystem;
  std::vector<fs::path> stale;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder + "/src")) {
    if (entry.is_regular_file() && entry.file_size() <= kMaxBytes &&
        !library.count("src" / entry.path().lexically_relative(folder + "/src")) &&
        StartsWith(ReadFile(entry.path()), "/* " + Mark())) {
      stale.push_back(entry.path());
    }
  }
  for (const fs::path& path : stale) fs::remove(path);
}

}  // namespace midge::host
