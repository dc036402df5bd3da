// From files of any kind to the bytes of a model's inputs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/front_end.h"
#include "inputs/request.h"

namespace midge::host {

class InputReader {
 public:
  // Both arguments must outlive this object.
  InputReader(const ModelFacts& model, const InputOptions& options);

  // Takes one file per input, or one .npz archive for all.
  Feed Read(std::vector<std::string> paths);

  // What the files fill: the model's inputs, or its front end's.
  const std::vector<PortFacts>& inputs() const;
  // From --class-column, for each row of the last table.
  const std::vector<std::string>& classes() const { return classes_; }
  const Notes& notes() const { return notes_; }

 private:
  Request RequestFor(const std::string& path, size_t index);
  Feed ReadOne(const std::string& argument, size_t index);

  const ModelFacts& model_;
  const InputOptions& options_;
  std::optional<FrontEnd> front_end_;
  Notes notes_;
  std::vector<std::string> classes_;
  std::vector<size_t> sample_rates_;  // For each input, that of its first clip.
};

// Takes one file per input, with no options.
Feed ReadFeed(const ModelFacts& model, const std::vector<std::string>& paths);

}  // namespace midge::host
