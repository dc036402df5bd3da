// The params of the depthwise and pooling kernels, which every instruction set shares. All of these
// kernels work on a range of output pixels.
#pragma once

#include <stdint.h>

#include "kernels/matrix_params.h"
#include "kernels/window.h"

namespace midge {

// Images are NHWC, and filters [y.taps, x.taps, output_channels]. Each input channel feeds
// output_channels / input_channels neighbouring output channels. The operands are matrix_operand's.
struct DepthwiseShape {
  Window window;
  uint32_t input_channels;
  uint32_t output_channels;
};

struct DepthwiseInt8Params {
  DepthwiseShape shape;
  Int8Levels levels;
};

// It has one scale.
struct DepthwiseUint8Params {
  DepthwiseShape shape;
  uint8_t input_zero_point;
  uint8_t output_zero_point;
  uint8_t min;
  uint8_t max;
  int32_t filter_zero_point;
};

struct DepthwiseInt16Params {
  DepthwiseShape shape;
  int16_t min;
  int16_t max;
  uint32_t bias_bytes;  // Of one value: 4 or 8.
};

// With int8 weights, the scales are the filter's own floats.
struct DepthwiseFloatParams {
  DepthwiseShape shape;
  float min;
  float max;
  uint32_t scale_step;  // 1 for a scale to each channel; 0 for one to all.
};

// Operands: input, output.
template <typename Level>
struct PoolParams {
  Window window;
  uint32_t channels;
  Level min;
  Level max;
};

}  // namespace midge
