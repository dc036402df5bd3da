// The frame sizes that a compiler wrote with -fstack-usage.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stack/bound.h"
#include "stack/routine.h"

namespace midge::host::stack {

class UsageFiles {
 public:
  // Each path is a .su file, or a folder to search. With none, the firmware's folder is searched.
  UsageFiles(const std::vector<std::string>& paths, const std::string& elf_path);

  // What the compiler gave the function beyond the frame that its disassembly shows.
  size_t BytesBeyond(const Firmware& firmware, uint32_t entry, const Routine& routine);

  size_t checked() const { return beyond_.size(); }
  const std::vector<FrameMismatch>& mismatches() const { return mismatches_; }

 private:
  void ReadFolder(const std::string& folder, size_t most_entries);
  void Read(const std::string& path);

  // Overloads, templates' instances and static functions may share a name.
  std::map<std::string, std::vector<uint32_t>> frames_;
  size_t frames_read_ = 0;
  std::map<uint32_t, size_t> beyond_;
  std::vector<FrameMismatch> mismatches_;
};

}  // namespace midge::host::stack
