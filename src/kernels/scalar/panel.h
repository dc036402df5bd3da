// The products of a filter with four windows at once, two to a multiplication.
//
// A panel has two words for each weight of a unit. Each word holds two windows' values, as
// first + 65536 * second. Two products of such words and weights still fit the halves, so after
// every pair the upper half, rounded, goes to a sum of its own. The lower one's sum follows from
// that and the sum of the whole words. Two neighbouring weights must not both be -128.
#pragma once

#include <stdint.h>

namespace midge::scalar {

inline constexpr uint32_t kPanelPixels = 4;
inline constexpr uint32_t kPanelUnits = 16;  // The most in one job.

// An odd depth starts with the two words of a weight that is not there. They must be 0.
constexpr uint32_t PanelWords(uint32_t depth) { return 2 * (depth + depth % 2); }

// Appends `count` values of each window to a panel, and returns its new end.
int32_t* Interleave(const int8_t* const (&values)[kPanelPixels], uint32_t count, int32_t* panel);

struct PanelJob {
  const int32_t* panel;
  const int8_t* filter;
  const int32_t* bias;  // Less the input's zero point times the unit's sum of weights.
  int32_t* sums;        // [kPanelPixels, kPanelUnits]
  uint32_t depth;
  uint32_t units;
};

void MultiplyPanel(const PanelJob& job);

}  // namespace midge::scalar
