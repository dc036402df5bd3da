// Turns the 32-bit sums of a pair of pixels into outputs.
#pragma once

#include <stdint.h>

#include "kernels/dsp/fast_scale.h"

namespace midge::dsp {

// The assembly loads these fields in this order.
struct PairOutputs {
  const int32_t* sums;  // Two for each channel.
  const FastScale* scales;
  const int32_t* bias;
  void* first;
  void* second;  // The same as `first` for a lone pixel.
  // Steps count bytes, and 0 repeats one value.
  uint8_t scale_step;
  uint8_t bias_step;
  uint16_t last_channel;
  int32_t raised_zero_point;  // Less the lowest output.
  uint16_t span;              // The highest output less the lowest.
  int16_t highest;
};

using StorePair = void (*)(const PairOutputs& outputs);
void StoreBytesRoundedTwice(const PairOutputs& outputs);
void StoreInt16RoundedTwice(const PairOutputs& outputs);
// As RequantizeWide, if the scales have kept only the 15 bits that it uses.
void StoreInt16RoundedOnce(const PairOutputs& outputs);

}  // namespace midge::dsp
