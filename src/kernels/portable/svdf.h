// SVDF: each filter takes a feature of the input, remembers the last few, and weighs those in time.
#pragma once

#include "kernels/call.h"
#include "kernels/fixed_point.h"

namespace midge {

namespace svdf_operand {
enum : uint8_t { kInput, kFeatureWeights, kTimeWeights, kBias, kState, kOutput, kScratch, kCount };
}

struct SvdfShape {
  uint32_t batches;
  uint32_t depth;
  uint32_t units;
  uint32_t rank;  // The filters that add up to a unit.
  uint32_t memory;
};

struct SvdfFloatParams {
  enum Curve : uint32_t { kClamp, kTanh, kSignBit };

  SvdfShape shape;
  Curve curve;
  float min;
  float max;
};

struct SvdfIntegerParams {
  SvdfShape shape;
  Scale to_state;
  Scale to_output;
  int16_t input_zero_point;
  int16_t state_zero_point;
  int16_t output_zero_point;
  uint16_t state_bytes;  // Of one element of the state and of the time weights: 1 or 2.
};

namespace portable {

Outcome SvdfFloat32(Call& call);
Outcome SvdfInt8(Call& call);

}  // namespace portable
}  // namespace midge
