#include "kernels/portable/window_patch.h"

#include "kernels/fixed_point.h"

namespace midge::portable {
namespace {

struct Taps {
  uint32_t first_index;
  uint32_t first_tap;
  uint32_t count;
};

MIDGE_INLINE Taps TapsInside(const WindowAxis& axis, uint32_t position) {
  const int32_t start = static_cast<int32_t>(position) * axis.stride - axis.padding;
  const int32_t first = start < 0 ? (-start - 1) / axis.dilation + 1 : 0;
  int32_t end = axis.taps;
  if (start + (end - 1) * axis.dilation >= axis.input) {
    end = (axis.input - start + axis.dilation - 1) / axis.dilation;
  }
  return {static_cast<uint32_t>(start + first * axis.dilation), static_cast<uint32_t>(first),
          static_cast<uint32_t>(Max<int32_t>(end - first, 0))};
}

}  // namespace

WindowPatch PatchAt(const Window& window, uint32_t output_pixel) {
  const auto width = static_cast<uint32_t>(window.x.output);
  const auto height = static_cast<uint32_t>(window.y.output);
  const uint32_t row = output_pixel / width;
  const Taps x = TapsInside(window.x, output_pixel % width);
  const Taps y = TapsInside(window.y, row % height);
  const uint32_t input_row = row / height * static_cast<uint32_t>(window.y.input) + y.first_index;
  return {input_row * static_cast<uint32_t>(window.x.input) + x.first_index,
          y.first_tap * static_cast<uint32_t>(window.x.taps) + x.first_tap, y.count, x.count};
}

}  // namespace midge::portable
