#include "kernels/dsp/hard_swish.h"

#include "kernels/dsp/simd.h"
#include "kernels/portable/map.h"

namespace midge::dsp {
namespace {

void HardSwishRow(const void* raw_params, const void* from, void* to, uint32_t begin,
                  uint32_t end) {
  const auto& params = *static_cast<const portable::HardSwishParams*>(raw_params);
  const int32_t offset = -128 * params.input_zero_point;
  const int32_t gate_shift = params.gate.shift - 1;
  const int32_t multipliers = Pair(params.gate.multiplier, params.output.multiplier);
  const int32_t power = Signed(0U - (1U << (32 + params.output.shift)));
  const int32_t zero_point = params.output_zero_point;
  const auto* input = static_cast<const int8_t*>(from) + begin;
  auto* output = static_cast<int8_t*>(to) + begin;
  const int8_t* const stop = output + (end - begin);
  do {
    const int32_t x = *input++ * 128 + offset;
    const int32_t half_gate =
        Smlabb(Ssat16(WrappingShiftLeft(x, gate_shift)), multipliers, 1 << 14) >> 15;
    const int32_t gate = Ssat16(2 * half_gate) + 32768;
    const int32_t gated = (gate >> 1) * (Smlabt(x, multipliers, 1 << 14) >> 15) / 32768;
    *output++ = static_cast<int8_t>(Ssat8(Smmlsr(gated + (gated >> 31), power, zero_point)));
  } while (output != stop);
}

}  // namespace

Outcome HardSwishInt8(Call& call) { return portable::Map(call, HardSwishRow); }

}  // namespace midge::dsp
