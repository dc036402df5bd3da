#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/model_facts.h"

namespace midge::host {

struct Score {
  size_t index;  // Of the class.
  double value;
};

// The classes that one of a model's outputs scores.
class Labels {
 public:
  // `argument` is a file of names, or the names between commas. If it is empty, the classes of the
  // first output go by their numbers.
  Labels(const std::string& argument, const ModelFacts& model);

  size_t size() const { return names_.size(); }
  const std::string& Name(size_t index) const { return names_[index]; }

  // By its name, in any case; else by its number.
  std::optional<size_t> Find(std::string_view text) const;

  // The best `count` classes of one step, whose outputs are in `bytes`. Ties go to the first.
  std::vector<Score> Top(std::string_view bytes, size_t count) const;

 private:
  const std::vector<PortFacts>& outputs_;
  size_t output_index_ = 0;
  std::vector<std::string> names_;
};

}  // namespace midge::host
