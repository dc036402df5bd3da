// Two runs, held against each other layer by layer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/layer_run.h"

namespace midge::host {

// Where a tensor comes from.
struct Source {
  enum Kind { kInput, kNode, kOutput };

  Kind kind = kNode;
  size_t index = 0;       // Of the input, the node or the output.
  std::string operation;  // A node's, such as "CONV_2D+RELU".
  int32_t tensor = 0;
  PortFacts port;
};

struct ComparedTensor {
  std::optional<Source> first;  // Nothing if it has no counterpart; then there is no difference.
  Source second;
  Difference difference;
  bool differs = false;
};

// Cores and kernels add floats in different orders.
inline constexpr double kFloatTolerance = 1e-4;

// The most relative error that counts as agreement.
struct Tolerance {
  double integers = 0;
  double floats = 0;
};

struct Comparison {
  // Null if no row differs.
  const ComparedTensor* FirstDifference() const;
  // No row differs, and the second model lacks no output.
  bool Agrees() const;

  // The second model's inputs, layers and outputs, in order.
  std::vector<ComparedTensor> rows;
  std::vector<Source> only_in_first;
  Tolerance tolerance;
};

// Without a tolerance, it chooses one that suits the two models' types.
Comparison Compare(const Contender& first, const Feed& first_feed, const Contender& second,
                   const Feed& second_feed, std::optional<double> tolerance);

}  // namespace midge::host
