// A tensor's contents, and how far two of them lie apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/model_facts.h"

namespace midge::host {

// One tensor over all the steps of a sequence.
class Values {
 public:
  Values(PortFacts port, std::string bytes);

  const PortFacts& port() const { return port_; }
  const std::string& bytes() const { return bytes_; }
  // A complex element counts as two.
  size_t count() const;
  // The real values of up to `most` elements.
  std::vector<double> Reals(size_t start, size_t most) const;
  // The root mean square of the finite ones.
  double Rms() const;

  // Pearson's, over a sample of the elements; zero if either side is flat or the counts differ.
  double CorrelationWith(const Values& other) const;

 private:
  PortFacts port_;
  std::string bytes_;
  std::vector<double> sample_;  // Centred, and of length 1; empty if it is flat.
};

// Whether equal bytes mean equal values.
bool SameEncoding(const PortFacts& a, const PortFacts& b);

// Infinite if only one of them is NaN or infinite.
double ErrorBetween(double a, double b);

// In real values.
struct Difference {
  size_t count = 0;
  size_t unequal = 0;
  size_t worst_index = 0;
  double max_error = 0;
  double rms_error = 0;
  double relative_error = 0;        // rms_error over the signal's size.
  std::optional<double> max_steps;  // max_error in steps of the coarser quantisation.
  size_t clipped = 0;               // Values of one side that the other's type cannot reach.
};

// The counts must be equal.
Difference DifferenceOf(const Values& first, const Values& second, double signal);

}  // namespace midge::host
