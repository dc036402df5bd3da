// The products of a depthwise filter with one window.
#pragma once

#include <stdint.h>

namespace midge::scalar {

// A tap that lies inside the image, as offsets in bytes.
struct Tap {
  uint32_t input;
  uint32_t filter;
};

struct TapsJob {
  const int8_t* input;  // These two are at the first channel.
  const int8_t* filter;
  const int32_t* bias;  // It may be `sums`.
  int32_t* sums;
  uint32_t channels;
  int32_t input_zero_point;
  const Tap* taps;
  const Tap* taps_end;
};

// For channels that have an input channel each. Their number, the addresses and the offsets are
// multiples of 4.
void SumTaps(const TapsJob& job);

// For any channels. Each input channel feeds `multiplier`, and the first has fed `fed` before.
void SumTapsSingly(const TapsJob& job, uint32_t multiplier, uint32_t fed);

}  // namespace midge::scalar
