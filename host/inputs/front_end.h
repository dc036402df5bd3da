#pragma once

#include <memory>
#include <string>

#include "inputs/notes.h"
#include "run/feed.h"

namespace midge::host {

class PreparedModel;

// A model whose outputs, over one or more steps, make the inputs of another. It runs on the host.
class FrontEnd {
 public:
  FrontEnd(const std::string& path, const ModelFacts& main_model);
  ~FrontEnd();

  const ModelFacts& facts() const;
  size_t frames_per_invoke() const { return frames_per_invoke_; }

  // Starts from a reset. Returns the steps of each of the main model's inputs.
  std::vector<Feed> Run(const Feed& feed, const std::string& file, Notes& notes);

 private:
  std::unique_ptr<PreparedModel> model_;
  const ModelFacts& main_model_;
  size_t frames_per_invoke_ = 0;
};

}  // namespace midge::host
