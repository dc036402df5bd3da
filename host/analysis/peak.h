#pragma once

#include <vector>

#include "analysis/model_facts.h"

namespace midge::host {

// The moment at which the most of the activations is in use.
struct Peak {
  bool Holds(const BufferFacts& buffer) const {
    return buffer.first_time <= time && time <= buffer.last_time;
  }

  uint32_t time = 0;
  size_t bytes = 0;                         // Where buffers overlap, a byte counts once.
  const NodeFacts* node = nullptr;          // Null if no step runs then.
  std::vector<const BufferFacts*> buffers;  // The largest first.
};

Peak FindPeak(const ModelFacts& model);

}  // namespace midge::host
