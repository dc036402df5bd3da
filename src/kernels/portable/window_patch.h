// The part of a window that lies inside the image.
#pragma once

#include <stdint.h>

#include "kernels/window.h"

namespace midge::portable {

// A rectangle of taps. Either count may be 0, and then its place means nothing.
struct WindowPatch {
  uint32_t first_pixel;  // In the input, counting through all batches.
  uint32_t first_tap;    // In the window, row by row.
  uint32_t rows;
  uint32_t columns;
};

// `output_pixel` counts through all batches.
WindowPatch PatchAt(const Window& window, uint32_t output_pixel);

}  // namespace midge::portable
