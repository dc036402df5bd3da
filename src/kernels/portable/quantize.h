// Conversions between floats and quantised integers.
#pragma once

#include "kernels/call.h"
#include "kernels/portable/integers.h"

namespace midge::portable {

struct QuantizeParams {
  float scale;
  int16_t zero_point;
  Integer type;  // int8, uint8 or int16.
  uint8_t unused;
};

// Halves round away from zero. Results saturate, and a NaN gives the zero point.
int32_t QuantizeOne(const QuantizeParams& params, float value);

// Operands: input, output.
Outcome Quantize(Call& call);
Outcome DequantizeInt8(Call& call);
Outcome DequantizeUint8(Call& call);
Outcome DequantizeInt16(Call& call);

struct DequantizeChannelsParams {
  uint32_t channels;
  uint32_t run;  // How many elements in a row share a channel.
  int16_t zero_point;
  Integer type;
  uint8_t packed;  // int4, two to a byte.
};

// Operands: input, output, a scale for each channel.
Outcome DequantizeChannels(Call& call);

}  // namespace midge::portable
