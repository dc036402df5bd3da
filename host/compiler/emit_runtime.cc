// Copies the library's own sources into one flat folder, so that they need no include path.
#include <algorithm>

#include "compiler/emit.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Some IDEs put all objects in one folder, so no name may be as common as "copy.cc".
std::string FlatName(std::string_view path) {
  std::vector<std::string> parts = Split(path, "/");
  const auto is_filler = [](const std::string& part) {
    return part == "src" || part == "include" || part == "kernels" || part == "midge";
  };
  parts.erase(std::remove_if(parts.begin(), parts.end(), is_filler), parts.end());
  return "midge_" + Join(parts, "_");
}

std::string Relocated(std::string text) {
  constexpr std::string_view kDirective = "#include \"";
  for (size_t at = 0; (at = text.find(kDirective, at)) != std::string::npos;) {
    at += kDirective.size();
    const size_t length = text.find('"', at) - at;
    text.replace(at, length, FlatName(text.substr(at, length)));
  }
  text = Replaced(std::move(text), "midge::", RuntimeNamespace() + "::");
  text = Replaced(std::move(text), "namespace midge ", "namespace " + RuntimeNamespace() + " ");
  return Replaced(std::move(text), "namespace midge\n", "namespace " + RuntimeNamespace() + "\n");
}

// Besides foo.cc, each foo_*.cc that has no header of its own implements the kernel header foo.h.
std::set<std::string> SourcesFor(std::vector<std::string> roots, const SourceTree& library) {
  const std::vector<std::string> headers = library.List("src/kernels/", ".h");
  for (;;) {
    std::set<std::string> sources = library.WithImplementations(roots), reached;
    for (const std::string& source : sources) reached.merge(library.WithIncludes(source));
    const size_t before = roots.size();
    for (const std::string& header : headers) {
      if (!reached.count(header)) continue;
      for (const std::string& part :
           library.List(header.substr(0, header.size() - 2) + "_", ".cc")) {
        const std::string own_header = part.substr(0, part.size() - 2) + "h";
        if (!sources.count(part) && !std::count(headers.begin(), headers.end(), own_header))
          roots.push_back(part);
      }
    }
    if (roots.size() == before) return reached;
  }
}

}  // namespace

std::string RuntimeNamespace() { return "midge_" + Replaced(MIDGE_VERSION, ".", "_"); }

std::string RuntimePath(std::string_view library_path) {
  return fmt::format("{}/{}", kRuntimeFolder, FlatName(library_path));
}

std::string HeaderOf(const std::string& kernel, const SourceTree& library) {
  const std::vector<std::string> parts = Split(kernel, ":");
  // A kernel's namespace is its folder's name.
  for (const std::string& path : library.List("src/kernels/" + parts.front() + "/", ".h")) {
    if (library.Content(path).find("Outcome " + parts.back() + "(") != std::string::npos)
      return path;
  }
  Fail("no header declares the kernel {}, so it cannot be compiled.", kernel);
}

Files EmitRuntime(const std::vector<std::string>& headers, const SourceTree& library) {
  Files files;
  for (const std::string& path : SourcesFor(headers, library)) {
    files[RuntimePath(path)] =
        fmt::format("/* {}. Part of Midge {}; SPDX-License-Identifier: Apache-2.0 */\n{}",
                    kGeneratedMark, MIDGE_VERSION, Relocated(library.Content(path)));
  }
  return files;
}

}  // namespace midge::host
