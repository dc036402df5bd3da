#include "kernels/helium/window_runs.h"

#include "kernels/fixed_point.h"

namespace midge::helium {
namespace {

MIDGE_INLINE uint32_t Unsigned(int32_t value) { return static_cast<uint32_t>(value); }

// Returns the index under the first of the taps.
MIDGE_INLINE uint32_t FindTaps(const WindowAxis& axis, int32_t position, Taps& taps) {
  const int32_t corner = position * axis.stride - axis.padding;
  int32_t first = Max<int32_t>(-corner, 0);
  int32_t end = axis.input - corner;
  if (axis.dilation != 1) {
    first = (first + axis.dilation - 1) / axis.dilation;
    end = (end + axis.dilation - 1) / axis.dilation;
  }
  taps = {Unsigned(first), Unsigned(Max<int32_t>(Min(end, axis.taps) - first, 0))};
  return Unsigned(corner + first * axis.dilation);
}

}  // namespace

WindowRuns::WindowRuns(const Window& window, const void* input, uint32_t pixel_bytes,
                       uint32_t first_pixel)
    : window_(window), pixel_bytes_(pixel_bytes) {
  const auto& [y, x] = window;
  const uint32_t row_bytes = Unsigned(x.input) * pixel_bytes;
  pixel_step_ = Unsigned(x.stride) * pixel_bytes;
  row_step_ = Unsigned(y.dilation) * row_bytes;
  column_step_ = Unsigned(x.dilation) * pixel_bytes;
  const int32_t room = x.input + x.padding - (x.taps - 1) * x.dilation;
  inner_end_ = Min((room + x.stride - 1) / x.stride, x.output);

  const int32_t rows = static_cast<int32_t>(first_pixel) / x.output;
  column_ = static_cast<int32_t>(first_pixel) % x.output;
  row_ = rows % y.output;
  image_ = reinterpret_cast<uintptr_t>(input) + Unsigned(rows / y.output * y.input) * row_bytes;
  StartRow();
}

void WindowRuns::StartRow() {
  const uint32_t row_bytes = Unsigned(window_.x.input) * pixel_bytes_;
  if (row_ == window_.y.output) {
    row_ = 0;
    image_ += Unsigned(window_.y.input) * row_bytes;
  }
  row_start_ = image_ + FindTaps(window_.y, row_, run_.rows) * row_bytes;
}

const WindowRun& WindowRuns::Take(uint32_t most) {
  const WindowAxis& x = window_.x;
  if (column_ == x.output) {
    column_ = 0;
    ++row_;
    StartRow();
  }
  run_.start = row_start_ + FindTaps(x, column_, run_.columns) * pixel_bytes_;
  const bool inner = run_.columns.count == Unsigned(x.taps);
  run_.pixels = inner ? Min(most, Unsigned(inner_end_ - column_)) : 1;
  column_ += static_cast<int32_t>(run_.pixels);
  return run_;
}

}  // namespace midge::helium
