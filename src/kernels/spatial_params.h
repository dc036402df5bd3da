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

// Whether four neighbouring input channels can feed four neighbouring outputs.
inline bool HasFourLanes(const DepthwiseShape& shape) {
  return shape.input_channels == shape.output_channels && shape.input_channels >= 4;
}

// The zero points and the range of an integer layer.
struct DepthwiseLevels {
  int16_t input_zero_point;
  int16_t output_zero_point;
  int16_t min;
  int16_t max;
  // A weight is (its byte ^ filter_flip) - filter_zero_point. For int8 both are 128.
  uint8_t filter_flip;
  uint8_t filter_zero_point;
  uint8_t bias_bytes;  // Of one value: 4, or 8 beside int16.
  uint8_t nudge;       // What the tuned 3x3 kernel takes from each FastScale::power.
};

struct DepthwiseIntegerParams {
  DepthwiseShape shape;
  DepthwiseLevels levels;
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
