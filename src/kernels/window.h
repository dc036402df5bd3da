// Where a sliding window lies over an image, for convolutions and pools.
#pragma once

#include <stdint.h>

namespace midge {

// Tap t of position p reads index p * stride - padding + t * dilation, if that is in [0, input).
// The sum fits an int32_t for p up to `output` and t up to `taps`; times a pitch, it may not.
struct WindowAxis {
  int32_t input;
  int32_t output;
  int32_t taps;
  int32_t stride;    // 1 where there is one position.
  int32_t dilation;  // 1 where there is one tap.
  int32_t padding;   // Before index 0.
};

struct Window {
  WindowAxis y;
  WindowAxis x;
};

}  // namespace midge
