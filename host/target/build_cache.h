#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.h"

namespace midge::host {

// Everything that a build product depends on.
class Recipe {
 public:
  Recipe& Add(std::string_view ingredient);
  // A program counts as changed when its size or time does.
  Recipe& AddProgram(const std::string& path);
  std::string Digest() const;

 private:
  std::string text_;
};

// Build products by the digest of their recipes, in the user's cache folder. Any number of threads
// and processes may share it. If it cannot be written, a temporary folder stands in.
class BuildCache {
 public:
  BuildCache();

  bool Has(const Recipe& recipe) const;

  // The product's path. If it is missing, `make` is called for its content.
  std::string Get(const Recipe& recipe, const std::function<std::string()>& make) const;

 private:
  std::string PathOf(const Recipe& recipe) const;
  void RemoveUnusedProducts() const;

  std::optional<ScratchFolder> stand_in_;
  std::string folder_;
};

}  // namespace midge::host
