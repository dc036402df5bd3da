// The params of the convolution and dense kernels, which every instruction set shares.
#pragma once

#include <stdint.h>

#include "kernels/window.h"

namespace midge {

// Images are NHWC, and filters [output_channels, y.taps, x.taps, input_channels / groups].
struct ConvShape {
  Window window;
  uint32_t input_channels;
  uint32_t output_channels;
  uint32_t groups;
};

// Each row of `depth` inputs gives `units` outputs. Filters are [units, depth].
struct DenseShape {
  uint32_t depth;
  uint32_t units;
};

struct Int8Levels {
  int8_t input_zero_point;
  int8_t output_zero_point;
  int8_t min;
  int8_t max;
};

struct ConvInt8Params {
  ConvShape shape;
  Int8Levels levels;
};

struct DenseInt8Params {
  DenseShape shape;
  Int8Levels levels;
  int16_t filter_zero_point;
  uint16_t scale_step;  // 1 for a scale to each unit; 0 for one to all.
};

// The operands of the int8 kernels that read the model's own filter. The bias may be absent.
namespace matrix_operand {
enum : uint32_t { kInput, kOutput, kFilter, kBias, kScales, kScratch };
}

}  // namespace midge
