#include "ops/matrix/window.h"

#include "kernels/fixed_point.h"

namespace midge {
namespace {

enum Field : uint32_t { kPadding, kStrideWidth, kStrideHeight };
enum Padding : int8_t { kSame, kValid };

// Leaves room in an int32_t for a position, an axis of at most 2^28 and one more tap.
constexpr int32_t kMaxSpan = int32_t{1} << 29;

// The most that the bytes written before a position exceed the offset of its first read.
int32_t AxisLead(const WindowAxis& axis, int32_t input_pitch, int32_t output_pitch) {
  // The excess rises while the window starts in the padding, and is linear after that.
  const int32_t last_padded = axis.padding / axis.stride;
  int32_t lead = 0;
  for (int32_t corner = 0; corner < 3; ++corner) {
    const int32_t position = Min(corner == 2 ? axis.output : last_padded + corner, axis.output - 1);
    const int32_t first = Clamp<int32_t>(position * axis.stride - axis.padding, 0, axis.input);
    lead = Max(lead, position * output_pitch - first * input_pitch);
  }
  return lead;
}

MIDGE_INLINE int32_t ExplicitPadding(const Node& node, uint32_t side) {
  if (!node.target().rewritten || node.subgraph_index() != 0) return 0;
  return Clamp<int32_t>(node.Option<int32_t>(kExplicitPaddingField + side), 0, kMaxExplicitPadding);
}

}  // namespace

bool SlideAxis(Node& node, WindowAxis& axis) {
  if (!node.has_options()) return node.Fail(Reason::kMissingOptions);
  const auto padding = node.Option<int8_t>(kPadding);
  if (padding != kSame && padding != kValid) return node.Fail(Reason::kWindowPadding, 0, padding);
  if (axis.taps < 1) return node.Fail(Reason::kWindowEmpty, 1, axis.taps);
  if (axis.stride < 1) return node.Fail(Reason::kWindowStride, 1, axis.stride);
  if (axis.dilation < 1) return node.Fail(Reason::kWindowDilation, 1, axis.dilation);
  if (axis.taps - 1 > (kMaxSpan - 1) / axis.dilation) {
    return node.Fail(Reason::kWindowSpan, axis.dilation, axis.taps);
  }
  const int32_t span = (axis.taps - 1) * axis.dilation + 1;
  const int32_t needed = padding == kValid ? span : 1;
  if (needed > axis.input) return node.Fail(Reason::kWindowTooLarge, needed, axis.input);

  axis.output = (axis.input - needed) / axis.stride + 1;
  if (axis.output == 1) axis.stride = 1;
  if (axis.taps == 1) axis.dilation = 1;
  axis.padding = Max<int32_t>((axis.output - 1) * axis.stride + span - axis.input, 0) / 2;
  return true;
}

bool ReadWindow(Node& node, const Tensor& image, int32_t height, int32_t width,
                uint32_t dilation_field, Window& window) {
  MIDGE_TRY(node.RequireRank(image, 4));
  window.y.taps = height;
  window.x.taps = width;
  // Options give the width first, and shapes the height.
  for (uint32_t is_height = 0; is_height < 2; ++is_height) {
    WindowAxis& axis = is_height != 0 ? window.y : window.x;
    axis.input = image.shape[2 - is_height];
    axis.stride = node.Option<int32_t>(kStrideWidth + is_height);
    axis.dilation =
        dilation_field == kNoDilation ? 1 : node.Option<int32_t>(dilation_field + is_height, 1);
    const int32_t before = ExplicitPadding(node, 2 * is_height);
    const int32_t added = before + ExplicitPadding(node, 2 * is_height + 1);
    axis.input += added;
    MIDGE_TRY(SlideAxis(node, axis));
    axis.input -= added;
    axis.padding += before;
  }
  return true;
}

bool ProduceImage(Node& node, Tensor& output, uint32_t batches, const Window& window,
                  uint32_t channels) {
  const uint32_t shape[] = {4, batches, static_cast<uint32_t>(window.y.output),
                            static_cast<uint32_t>(window.x.output), channels};
  return node.Produce(output, Shape(shape));
}

uint32_t WindowLead(const Window& window, uint32_t batches, uint32_t input_pixel_bytes,
                    uint32_t output_pixel_bytes) {
  const auto input_pixel = static_cast<int32_t>(input_pixel_bytes);
  const auto output_pixel = static_cast<int32_t>(output_pixel_bytes);
  const int32_t input_row = input_pixel * window.x.input;
  const int32_t output_row = output_pixel * window.x.output;
  const int32_t growth = output_row * window.y.output - input_row * window.y.input;
  return static_cast<uint32_t>(AxisLead(window.x, input_pixel, output_pixel) +
                               AxisLead(window.y, input_row, output_row) +
                               Max<int32_t>(growth, 0) * static_cast<int32_t>(batches - 1));
}

}  // namespace midge
