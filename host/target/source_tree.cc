#include "target/source_tree.h"

#include "support/failure.h"
#include "support/text.h"
#include "target/embedded_files.h"

namespace midge::host {
namespace {

std::vector<std::string> QuotedIncludes(std::string_view text) {
  constexpr std::string_view kDirective = "#include \"";
  std::vector<std::string> names;
  for (size_t at = 0; (at = text.find(kDirective, at)) != std::string_view::npos;) {
    at += kDirective.size();
    names.emplace_back(text.substr(at, text.find('"', at) - at));
  }
  return names;
}

}  // namespace

SourceTree SourceTree::Embedded() {
  SourceTree tree;
  for (const EmbeddedFile* file = kEmbeddedFiles; file->path; ++file) {
    tree.Add(file->path, std::string(file->begin, file->end));
  }
  return tree;
}

void SourceTree::Add(const std::string& path, std::string content) {
  File& file = files_[path];
  file.includes = QuotedIncludes(content);
  file.content = std::move(content);
}

const std::string& SourceTree::Content(const std::string& path) const {
  const auto found = files_.find(path);
  if (found == files_.end()) Fail("this build of midge lacks the source file {}.", path);
  return found->second.content;
}

std::vector<std::string> SourceTree::List(std::string_view prefix, std::string_view suffix) const {
  std::vector<std::string> paths;
  for (const auto& [path, file] : files_) {
    if (StartsWith(path, prefix) && EndsWith(path, suffix)) paths.push_back(path);
  }
  return paths;
}

std::set<std::string> SourceTree::WithIncludes(const std::string& path) const {
  std::set<std::string> found = {path};
  for (std::vector<std::string> pending = {path}; !pending.empty();) {
    const std::string includer = std::move(pending.back());
    pending.pop_back();
    for (const std::string& name : files_.at(includer).includes) {
      std::string candidate = includer.substr(0, includer.rfind('/') + 1) + name;
      for (const std::string_view folder : kIncludeFolders) {
        if (files_.count(candidate)) break;
        candidate = fmt::format("{}/{}", folder, name);
      }
      if (files_.count(candidate) && found.insert(candidate).second) pending.push_back(candidate);
    }
  }
  return found;
}

std::vector<std::string> SourceTree::ImplementationsOf(const std::string& header) const {
  const std::string stem = header.substr(0, header.rfind('.'));
  std::vector<std::string> sources;
  for (auto at = files_.lower_bound(stem); at != files_.end() && StartsWith(at->first, stem);
       ++at) {
    const std::string& path = at->first;
    const bool is_part = StartsWith(path, stem + "_") && EndsWith(path, ".cc") &&
                         !files_.count(path.substr(0, path.rfind('.')) + ".h");
    if (is_part || path == stem + ".cc") sources.push_back(path);
  }
  return sources;
}

std::set<std::string> SourceTree::WithImplementations(
    const std::vector<std::string>& sources) const {
  std::set<std::string> found(sources.begin(), sources.end());
  for (std::vector<std::string> pending = sources; !pending.empty();) {
    const std::set<std::string> included = WithIncludes(pending.back());
    pending.pop_back();
    for (const std::string& header : included) {
      if (!EndsWith(header, ".h")) continue;
      for (const std::string& source : ImplementationsOf(header)) {
        if (found.insert(source).second) pending.push_back(source);
      }
    }
  }
  return found;
}

}  // namespace midge::host
