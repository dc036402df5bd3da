// Resizing of NHWC images, over a range of output pixels. Operands: input, output.
#pragma once

#include <stdint.h>

#include "kernels/call.h"

namespace midge::portable {

// Integer positions and weights count in 1024ths of a pixel.
inline constexpr int32_t kResizeBits = 10;
inline constexpr int32_t kResizeUnit = 1 << kResizeBits;
// Keeps a position inside int32_t.
inline constexpr int32_t kMaxResizeSide = 1 << 20;

struct ResizeAxis {
  int32_t input;
  int32_t output;
  // The input pixels from one output pixel to the next: as a float, and rounded to 1024ths.
  float scale;
  int32_t step;
};

struct ResizeParams {
  ResizeAxis y;
  ResizeAxis x;
  uint32_t pixel_bytes;
  uint16_t half_pixel_centers;
  uint16_t align_corners;
};

Outcome ResizeNearest(Call& call);
Outcome ResizeBilinearInt8(Call& call);
Outcome ResizeBilinearUint8(Call& call);
Outcome ResizeBilinearInt16(Call& call);
Outcome ResizeBilinearFloat32(Call& call);

// The two input pixels round a position, and the weight of the second. The weight is in 1024ths
// for an integer blend, and a float's bits for a float one.
struct Neighbours {
  uint32_t first;
  uint32_t second;
  int32_t weight;
};

// The four input pixels of one output pixel.
struct Corners {
  const uint8_t* top_left;
  uint32_t to_right;  // In bytes, as is the next.
  uint32_t to_bottom;
  int32_t right_weight;
  int32_t bottom_weight;
  uint32_t bytes;
};

using Locate = Neighbours (*)(const ResizeParams& params, const ResizeAxis& axis, int32_t index);
using Blend = void (*)(const Corners& corners, uint8_t* output);

// The loop of the bilinear kernels, and the positions of the signed integer ones.
Outcome ResizeBilinear(const Call& call, Locate locate, Blend blend);
Neighbours LocateInSteps(const ResizeParams& params, const ResizeAxis& axis, int32_t index);

}  // namespace midge::portable
