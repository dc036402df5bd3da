#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "inputs/options.h"

namespace midge::host {

// What was done to the inputs, to tell the user.
class Notes {
 public:
  void Add(const std::string& note);
  void MarkUsed(const char* option) { used_.insert(option); }

  // An option that no file had a use for is a mistake, which must not pass unseen.
  void RequireAllUsed(const InputOptions& options) const;

  // In order, each once. For several files, each says to how many it applies.
  std::vector<std::string> Lines(size_t file_count) const;

 private:
  std::vector<std::string> order_;
  std::map<std::string, size_t> counts_;
  std::set<std::string> used_;
};

}  // namespace midge::host
