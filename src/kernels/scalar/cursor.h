// Walks the windows of an output's pixels in order. It divides only once: Armv6-M cannot.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"
#include "kernels/window.h"

namespace midge::scalar {

MIDGE_INLINE bool IsInside(const WindowAxis& axis, int32_t index) {
  return static_cast<uint32_t>(index) < static_cast<uint32_t>(axis.input);
}

// Where a window's first tap lies, which may be in the padding.
struct Cursor {
  static Cursor At(const Window& window, uint32_t output_pixel) {
    const auto pixel = static_cast<int32_t>(output_pixel);
    const int32_t row = pixel / window.x.output;
    return {row / window.y.output * window.y.input,
            row % window.y.output * window.y.stride - window.y.padding,
            pixel % window.x.output * window.x.stride - window.x.padding};
  }

  MIDGE_INLINE void Advance(const Window& window) {
    const auto& [y, x] = window;
    left += x.stride;
    if (left != x.output * x.stride - x.padding) return;
    left = -x.padding;
    top += y.stride;
    if (top != y.output * y.stride - y.padding) return;
    top = -y.padding;
    image_row += y.input;
  }

  // The input pixel at that row and column of this window's image. In the padding, it wraps.
  [[nodiscard]] MIDGE_INLINE uint32_t PixelAt(const Window& window, int32_t row,
                                              int32_t column) const {
    return static_cast<uint32_t>(image_row + row) * static_cast<uint32_t>(window.x.input) +
           static_cast<uint32_t>(column);
  }

  int32_t image_row;  // The image's first, counting through all batches.
  int32_t top;
  int32_t left;
};

}  // namespace midge::scalar
