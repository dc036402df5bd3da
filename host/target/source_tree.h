#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace midge::host {

// The folders in which a quoted #include is sought, after the including file's own.
inline constexpr std::string_view kIncludeFolders[] = {"include", "src", "boards", "host", "tests"};

// Sources in memory, by their path in the repository.
class SourceTree {
 public:
  // The device library, boards, firmware and meter that are built into this program.
  static SourceTree Embedded();

  void Add(const std::string& path, std::string content);
  const std::string& Content(const std::string& path) const;
  std::vector<std::string> List(std::string_view prefix, std::string_view suffix) const;

  // The file and all that it includes, directly or not. Conditions are ignored, so this may name
  // more than the compiler reads.
  std::set<std::string> WithIncludes(const std::string& path) const;

  // The given sources and, for every foo.h that any source of the result includes, foo.cc and each
  // foo_*.cc that has no header of its own.
  std::set<std::string> WithImplementations(const std::vector<std::string>& sources) const;

 private:
  struct File {
    std::string content;
    std::vector<std::string> includes;  // As spelled.
  };

  std::vector<std::string> ImplementationsOf(const std::string& header) const;

  std::map<std::string, File> files_;
};

}  // namespace midge::host
