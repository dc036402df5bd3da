// What `midge run` says of the classes that a model chose.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "inputs/truth.h"
#include "support/json.h"

namespace midge::host {

class Predictions {
 public:
  // Both references must outlive this object. `top` classes are kept of each invoke.
  Predictions(const Labels& labels, const Samples& samples, Truth truth, size_t top);

  // `outputs` holds the sample's steps.
  void Add(size_t sample, size_t steps, std::string_view outputs);

  std::string Text() const;
  JsonObject ToJson() const;

 private:
  struct Invoke {
    size_t sample;
    size_t step;
    std::vector<Score> top;
  };
  struct Tally {
    size_t right = 0;
    size_t scored = 0;
  };

  bool IsRight(const Invoke& invoke) const;
  std::string AccuracyText() const;
  Json AccuracyJson() const;

  const Labels& labels_;
  const Samples& samples_;
  Truth truth_;
  size_t top_;
  std::vector<Invoke> invokes_;
  std::vector<Tally> by_class_;
  Tally total_;
};

}  // namespace midge::host
