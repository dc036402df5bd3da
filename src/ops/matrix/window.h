// The geometry of a sliding window: strides, dilation, padding and the output's size.
#pragma once

#include <stdint.h>

#include "kernels/window.h"
#include "ops/node.h"

namespace midge {

// Checks the axis's `taps`, `stride` and `dilation`, and derives its `output` and `padding` from
// them, its `input`, and the padding in field 0 of the node's options.
bool SlideAxis(Node& node, WindowAxis& axis);

// In a compiled model's options, from this field on, padding to add to that of the usual field:
// left, right, top and bottom. Only the compiler's passes write them.
inline constexpr uint32_t kExplicitPaddingField = 24;
inline constexpr int32_t kMaxExplicitPadding = 256;

// As ReadWindow's `dilation_field`, for an operator that has none.
inline constexpr uint32_t kNoDilation = 0;

// Slides a window of `height` by `width` taps over `image`, which it checks to be of rank 4. The
// options start with the padding and the strides in width and height; `dilation_field` is that of
// the width's dilation, which the height's follows.
bool ReadWindow(Node& node, const Tensor& image, int32_t height, int32_t width,
                uint32_t dilation_field, Window& window);

// Node::Produce, with a pixel of `channels` values for each position of the window.
bool ProduceImage(Node& node, Tensor& output, uint32_t batches, const Window& window,
                  uint32_t channels);

// The lead for Node::AllowOverlap of a kernel that goes through the output's pixels in order, and
// has read all of a pixel's window before it writes any of that pixel. One that writes a pixel
// while it reads its window needs `output_pixel_bytes` more. The output must have been produced.
uint32_t WindowLead(const Window& window, uint32_t batches, uint32_t input_pixel_bytes,
                    uint32_t output_pixel_bytes);

}  // namespace midge
