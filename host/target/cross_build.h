#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "support/files.h"
#include "target/build_cache.h"
#include "target/source_tree.h"
#include "target/targets.h"

namespace midge::host {

// Compiles and links firmware for an emulated platform. Each object is cached by its compiler, its
// flags, and the content of its source and headers.
class CrossBuild {
 public:
  CrossBuild(const Platform& platform, const std::vector<std::string>& extra_flags);

  SourceTree& sources() { return sources_; }
  const BuildCache& cache() const { return cache_; }
  // Holds the firmware, and is where the assembler seeks .incbin files.
  const ScratchFolder& folder() const { return folder_; }

  // Links the sources, those that their headers lead to, the board's start-up code and an optional
  // piece of assembly. Returns the path of the ELF file.
  std::string Link(const std::vector<std::string>& sources, const std::string& assembly = "");

  // The flash that a firmware takes, apart from the sections .model and .sample.
  size_t CodeBytes(const std::string& elf) const;

 private:
  Recipe RecipeFor(const std::string& source) const;
  void Unpack(const std::string& path);
  std::string CompileOne(const std::string& source) const;
  std::vector<std::string> Compile(const std::set<std::string>& sources);

  const Platform& platform_;
  std::vector<std::string> compiler_;  // Its path, then the flags.
  SourceTree sources_ = SourceTree::Embedded();
  BuildCache cache_;
  ScratchFolder folder_;
  int link_count_ = 0;
};

}  // namespace midge::host
