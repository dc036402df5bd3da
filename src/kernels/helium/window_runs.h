// Walks a window's output pixels in runs: neighbours in a row that the padding cuts alike.
#pragma once

#include <stdint.h>

#include "kernels/compiler.h"
#include "kernels/window.h"

namespace midge::helium {

// The taps of one axis that lie inside the image.
struct Taps {
  uint32_t first;
  uint32_t count;
};

struct WindowRun {
  uint32_t pixels;
  Taps rows;
  Taps columns;
  uintptr_t start;  // The address under the first pixel's first such tap, if it has one.
};

// Addresses are numbers here, and steps count bytes. One that is never taken may have wrapped.
class WindowRuns {
 public:
  WindowRuns(const Window& window, const void* input, uint32_t pixel_bytes, uint32_t first_pixel);

  // Passes the next run, of at most that many pixels. The result holds until the next call.
  const WindowRun& Take(uint32_t most);

  [[nodiscard]] MIDGE_INLINE const Window& window() const { return window_; }
  [[nodiscard]] MIDGE_INLINE uint32_t pixel_bytes() const { return pixel_bytes_; }
  [[nodiscard]] MIDGE_INLINE uint32_t pixel_step() const { return pixel_step_; }
  [[nodiscard]] MIDGE_INLINE uint32_t row_step() const { return row_step_; }
  [[nodiscard]] MIDGE_INLINE uint32_t column_step() const { return column_step_; }

 private:
  void StartRow();

  const Window& window_;
  uintptr_t image_;
  uintptr_t row_start_;
  uint32_t pixel_bytes_;
  uint32_t pixel_step_;
  uint32_t row_step_;
  uint32_t column_step_;
  int32_t row_;
  int32_t column_;
  int32_t inner_end_;  // Windows from this column on reach past the image's right edge.
  WindowRun run_;
};

}  // namespace midge::helium
