#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "inputs/reader.h"

namespace midge::host {

// What --input names, as samples, each of which starts from a reset. Files are read on demand.
class Samples {
 public:
  // With `each_step_alone`, the steps of a single file are samples too. `other_files` are
  // the command's lists and outputs, which are no samples even if they lie in the folder.
  Samples(const ModelFacts& model, const InputOptions& options, bool each_step_alone,
          const std::vector<std::string>& other_files = {});

  size_t size() const { return splits_steps_ ? whole_.steps : std::max<size_t>(files_.size(), 1); }
  Feed Load(size_t index);

  // Whether the outputs get a leading axis.
  bool is_sequence() const { return !files_.empty() || whole_.is_sequence; }
  bool splits_steps() const { return splits_steps_; }

  // The samples' files, if they are a folder or several pictures or clips.
  const std::vector<std::string>& files() const { return files_; }
  const std::string& FileOf(size_t index) const;
  // Empty unless --input named one.
  const std::string& folder() const { return folder_; }
  const std::vector<std::string>& classes() const { return reader_.classes(); }

  // What was done to the files so far.
  std::vector<std::string> NoteLines() const;

 private:
  void ListFolder(const std::vector<std::string>& other_files);

  InputReader reader_;
  std::string all_paths_;
  std::string folder_;
  std::vector<std::string> files_;
  size_t files_passed_over_ = 0;
  Feed whole_;
  bool splits_steps_ = false;
};

}  // namespace midge::host
