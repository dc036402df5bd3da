// SOFTMAX and LOG_SOFTMAX along rows, which are the range. All take the operands: input, output.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge::portable {

struct SoftmaxParams {
  uint32_t depth;
  // Takes a distance below the row's largest input to Q5.26, or for int16 to steps of 10 / 65535.
  // For bytes, the multiplier is not 0 and the shift not negative.
  Scale scale;
  // The rest is for bytes.
  uint8_t radius;  // Past this distance an input counts for nothing.
  uint8_t flip;    // 0x80 for int8, which puts its bytes in unsigned order.
  uint16_t output_bits;
};

Outcome SoftmaxBytes(Call& call);
Outcome LogSoftmaxBytes(Call& call);
Outcome SoftmaxInt16(Call& call);

// A row's largest input, flipped.
uint32_t LargestByte(const SoftmaxParams& params, const uint8_t* row);
// Takes an exponential in Q0.31 to steps of the output, given their sum with 19 fraction bits. The
// shift is below 0.
Scale ShareOf(const SoftmaxParams& params, uint64_t sum);

struct FloatSoftmaxParams {
  uint32_t depth;
  float beta;
};

Outcome SoftmaxFloat32(Call& call);
Outcome LogSoftmaxFloat32(Call& call);

}  // namespace midge::portable
