// The kernels of kernels/portable/contraction.h, named for the types of their input and filter.
#pragma once

#include <stdint.h>

#include "kernels/call.h"
#include "kernels/fixed_point.h"
#include "kernels/portable/contraction.h"

namespace midge::portable {

Outcome ContractFloat32(Call& call);
Outcome ContractInt8(Call& call);
Outcome ContractUint8(Call& call);
Outcome ContractInt16x8(Call& call);
Outcome ContractInt16(Call& call);
// The input is what QuantizeBlocks makes of floats, the filter int8, and the output float.
Outcome ContractHybrid(Call& call);

MIDGE_INLINE int64_t IntegerBias(const Contraction& job, uint32_t channel) {
  const uint32_t bytes = job.params.bias_bytes;
  if (bytes == 8) return static_cast<const int64_t*>(job.bias)[channel];
  if (bytes == 4) return static_cast<const int32_t*>(job.bias)[channel];
  return bytes == 2 ? static_cast<const int16_t*>(job.bias)[channel] : 0;
}

// The 15 bits of a multiplier that RequantizeWide uses.
constexpr uint32_t WideMultiplier(Scale scale) {
  return static_cast<uint32_t>(Min<int32_t>(scale.multiplier, 0x7FFF0000) + 0x8000) >> 16;
}

// These turn a sum of products into its output.

void StoreInteger(const Contraction& job, uint32_t pixel, uint32_t channel, int64_t sum,
                  const Scale& scale);

template <typename T>
MIDGE_INLINE const T& ChannelScale(const Contraction& job, uint32_t channel) {
  return static_cast<const T*>(job.scales)[channel * job.params.scale_step];
}

MIDGE_INLINE float FinishFloat(float sum, const float* bias, uint32_t channel, float min,
                               float max) {
  return Clamp(bias != nullptr ? sum + bias[channel] : sum, min, max);
}

MIDGE_INLINE float InputScale(const Contraction& job, const Footprint& footprint) {
  return job.call.operand<const float>(contraction_operand::kInputScales)[footprint.block];
}

}  // namespace midge::portable
